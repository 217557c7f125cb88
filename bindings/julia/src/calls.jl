# Calling C: statuses, outputs, text and named constants.

"Calls a function that gives a status, and throws unless it succeeds."
function call(f::F, arguments::Vararg{Any,N}) where {F,N}
    status = f(arguments...)
    if status == GSH_OUT_OF_MEMORY
        # Unreachable buffers may hold the memory, and a refused call has changed nothing.
        GC.gc()
        status = f(arguments...)
    end
    status == GSH_OK || throw(failure(status))
    return nothing
end

"Likewise, and gives what the function writes through its last parameter."
function read_out(::Type{T}, f::F, arguments::Vararg{Any,N}) where {T,F,N}
    out = Ref(Raw.blank(T))
    call(f, arguments..., out)
    return out[]
end

function read_text(f, arguments...)
    text = Vector{UInt8}(undef, 128)
    while (n = read_out(Int64, f, arguments..., text, length(text))) >= length(text)
        resize!(text, n + 1)
    end
    return String(resize!(text, n))
end

"A descriptor, with what it points to. `ccall` keeps both alive until it returns."
struct Kept{T}
    value::Base.RefValue{T}
    keeps::Any
    Kept(value::T, @nospecialize(keeps)) where {T} = new{T}(Ref(value), keeps)
end

Base.cconvert(::Type{Ptr{T}}, kept::Kept{T}) where {T} = kept
Base.unsafe_convert(::Type{Ptr{T}}, kept::Kept{T}) where {T} =
    Base.unsafe_convert(Ptr{T}, kept.value)

as_text(::Nothing, what) = nothing
function as_text(given::Union{AbstractString,Symbol}, what)
    text = String(given)
    '\0' in text &&
        refuse(:GSH_INVALID_ARGUMENT, "$what holds a NUL character, at which C would cut it")
    return text
end

# The caller keeps `text` alive.
address_of(text::String) = Cstring(pointer(text))
address_of(::Nothing) = Cstring(C_NULL)

or_null(given) = something(given, C_NULL)

"Pads values with zeros to the length of a descriptor's array."
padded(::Type{T}, values, n::Val) where {T} =
    ntuple(i -> i <= length(values) ? T(values[i]) : T(0), n)

"The constants that share a prefix, by the rest of their names in lower case."
struct Choices
    what::String
    values::Vector{Pair{Symbol,Int32}}
end

function Choices(what::String, prefix::String; without=())
    values = Pair{Symbol,Int32}[]
    for name in names(Raw)
        startswith(String(name), prefix) || continue
        choice = Symbol(lowercase(chopprefix(String(name), prefix)))
        choice in without || push!(values, choice => getfield(Raw, name))
    end
    return Choices(what, values)
end

function code_of(choices::Choices, given)
    # SciPy's "grid-wrap" is no symbol that Julia can spell.
    wanted = given isa AbstractString ? Symbol(replace(given, '-' => '_')) : given
    for (name, value) in choices.values
        wanted === name && return value
    end
    known = join((repr(name) for (name, _) in choices.values), ", ")
    refuse(:GSH_INVALID_ARGUMENT, "$(choices.what) must be one of $known, not $(repr(given))")
end

name_of(choices::Choices, value) =
    first(choices.values[findfirst(p -> last(p) == value, choices.values)])
