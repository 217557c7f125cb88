# Copies and fills.

"""
    upload([T,] data; device, stream, label, memory=:pooled)

Copies any array, or a Buffer, to a new dense Buffer. Host data is converted to `T`.
"""
function upload(T::Type, data::Data; device=nothing, stream=nothing, options...)
    buffer = Buffer{T}(undef, size(data); device, stream, options...)
    return filling(target -> copyto!(target, data; stream), buffer)
end

upload(data::Data; options...) = upload(element_type(data), data; options...)

Buffer(data::Data; options...) = upload(data; options...)
Buffer{T}(data::Data; options...) where {T} = upload(T, data; options...)

Base.copy(buffer::Buffer; options...) = upload(buffer; buffer.device, options...)
Base.deepcopy_internal(buffer::Buffer, seen::IdDict) = get!(() -> copy(buffer), seen, buffer)

Base.Array{T}(buffer::Buffer; stream=nothing) where {T} =
    copyto!(Array{T}(undef, size(buffer)), buffer; stream)
Base.Array(buffer::Buffer; stream=nothing) = Array{eltype(buffer)}(buffer; stream)
Base.Array{T,N}(buffer::Buffer{<:Any,N}; stream=nothing) where {T,N} = Array{T}(buffer; stream)
Base.convert(::Type{A}, buffer::Buffer) where {A<:Array} = A(buffer)
Base.Vector(buffer::Buffer{<:Any,1}) = Array(buffer)
Base.Matrix(buffer::Buffer{<:Any,2}) = Array(buffer)
Base.collect(buffer::Buffer) = Array(buffer)

"""
    copyto!(target, source; stream)

Copies between a Buffer and any array of the same size. The host's end may have another element
type. Between Buffers of one device the copy is only queued.
"""
function Base.copyto!(target::Buffer, source::Data; stream=nothing)
    check_sizes(target, source)
    queue = queue_for(stream, nothing, target, source; copy=true)
    write_as(eltype(target), source, gsh_view_copy, gsh_view_convert, queue, input(target))
    return target
end

function Base.copyto!(target::AbstractArray, source::Buffer; stream=nothing)
    check_sizes(target, source)
    eltype(target) === eltype(source) || return copyto!(target, Array(source; stream))
    queue = queue_for(stream, nothing, source; copy=true)
    wait_until_done(source)
    return writing(view -> call(gsh_view_copy, queue, view, input(source)), target, queue)
end

"Hands `source` to the C function `copying`, or to `converting` if that is to change its type."
function write_as(T::Type, source::Data, copying, converting, target...)
    converts_in_c(T, source) || return call(copying, target..., input(source, T))
    try
        call(converting, target..., host_view(source), C_NULL)
    catch e
        # Julia's own error for a number that does not fit is an InexactError.
        e isa GPUShimError && e.status == :GSH_OUT_OF_RANGE && foreach(T, extrema(source))
        rethrow()
    end
end

# C would drop a fraction, which Julia refuses, and refuse an imaginary part even if it is 0.
converts_in_c(::Type, ::Buffer) = false
function converts_in_c(T::Type, a::AbstractArray{S}) where {S}
    S === T && return false
    alike = T <: Complex || (T <: AbstractFloat ? S <: Real : T !== Bool && S <: Integer)
    return alike && !isnothing(locate(a))
end

check_sizes(target, source) = size(target) == size(source) ||
    refuse(:GSH_SHAPE_MISMATCH,
           "the target has size $(size(target)), but the source has size $(size(source))")

function Base.fill!(buffer::Buffer{T}, value; stream=nothing) where {T}
    call(gsh_view_fill, queue_for(stream, nothing, buffer), input(buffer), c_element(T, value))
    return buffer
end

Base.:(==)(a::Buffer, b::Data) = size(a) == size(b) && Array(a) == on_host(b)
Base.:(==)(a::AbstractArray, b::Buffer) = b == a
Base.isequal(a::Buffer, b::Data) = size(a) == size(b) && isequal(Array(a), on_host(b))
Base.isequal(a::AbstractArray, b::Buffer) = isequal(b, a)
Base.hash(buffer::Buffer, seed::UInt) = hash(Array(buffer), seed)

on_host(buffer::Buffer) = Array(buffer)
on_host(a::AbstractArray) = a

const MOST_ELEMENTS_SHOWN = 10_000

function Base.show(io::IO, ::MIME"text/plain", buffer::Buffer)
    show(io, buffer)
    isopen(buffer) && 0 < length(buffer) <= MOST_ELEMENTS_SHOWN || return
    println(io, ":")
    Base.print_array(IOContext(io, :typeinfo => eltype(buffer), :compact => ndims(buffer) > 1),
                     Array(buffer))
end
