# A dotted expression on Buffers becomes one formula.

using Base.Broadcast: AndAnd, Broadcasted, BroadcastStyle, OrOr

struct BufferStyle <: BroadcastStyle end

const Dotted = Broadcasted{BufferStyle}

Base.broadcastable(buffer::Buffer) = buffer
Broadcast.BroadcastStyle(::Type{<:Buffer}) = BufferStyle()
for Other in (BroadcastStyle, BufferStyle, Broadcast.Unknown)
    @eval Broadcast.BroadcastStyle(::BufferStyle, ::$Other) = BufferStyle()
end

# Base would hide these in closures.
for A in (Any, Buffer, Dotted), B in (Any, Broadcasted, Buffer, Dotted), F in (AndAnd, OrOr)
    A === Any && B in (Any, Broadcasted) && continue
    @eval Broadcast.broadcasted(f::$F, a::$A, b::$B) = Broadcasted{BufferStyle}(f, (a, b))
end

"A call in an expression, which Julia would end with an error wherever `condition` is true."
struct Guard
    condition::Term
    f::Any
    arguments::Tuple
end

const FAST_FUNCTIONS = IdDict{Any,Function}(
    getfield(Base.FastMath, fast) => getfield(Base, name) for (name, fast) in Base.FastMath.fast_op
    if isdefined(Base, name))

"Gives the term of an expression, and adds its guards in the order of Julia's own work."
translate!(guards, dotted::Broadcasted) = translate_call!(guards, dotted.f, dotted.args...)
translate!(guards, buffer::Buffer) = leaf(buffer)
translate!(guards, one::Union{Number,Ref,AbstractArray{<:Any,0}}) = as_term(one[])
translate!(guards, one::Tuple{Number}) = leaf(only(one))
translate!(guards, term::Term) = term
translate!(guards, other) = refuse_host_array(other)

translate_call!(guards, f, given...) =
    guarded!(guards, f, map(x -> translate!(guards, x), given)...)

function translate_call!(guards, f::Union{AndAnd,OrOr}, left, right)
    inner = Guard[]
    a, b = translate!(guards, left), translate!(inner, right)
    a isa Term && b isa Term && a.type === b.type === Bool ||
        refuse(:GSH_TYPE_MISMATCH, "both sides of .&& and .|| must be Bool")
    reached = f isa AndAnd ? a : apply(!, a)
    append!(guards, (Guard(both(reached, g.condition), g.f, g.arguments) for g in inner))
    return f isa AndAnd ? both(a, b) : either(a, b)
end

function guarded!(guards, f, arguments...)
    if haskey(FAST_FUNCTIONS, f)
        last(arguments) isa Val && return apply(Base.literal_pow, ^, arguments...)
        any(x -> x isa Term && is_integer(x), arguments) || (guards = Guard[])
        return guarded!(guards, FAST_FUNCTIONS[f], arguments...)
    elseif f in (+, *, min, max, &, |, xor) && length(arguments) > 2
        return foldl((a, b) -> guarded!(guards, f, a, b), arguments)
    end
    result = apply(f, arguments...)
    all_known(arguments) || push!(guards, Guard(throws(f, result.type, arguments...), f, arguments))
    return result
end

guarded!(guards, f::ComposedFunction, arguments...) =
    guarded!(guards, f.outer, guarded!(guards, f.inner, arguments...))
guarded!(guards, f::Base.Fix1, x) = guarded!(guards, f.f, fixed(f.x), x)
guarded!(guards, f::Base.Fix2, x) = guarded!(guards, f.f, x, fixed(f.x))
fixed(x) = x isa Number ? leaf(x) : x isa Type ? x : Ref(x)

"If a guard holds anywhere, makes Julia's own call with the elements there, which throws."
function enforce(guard::Guard, scratch::Scratch)
    guard.condition.head === false && return
    text, operands = spelled(guard.condition, scratch)
    run_to_number("any($text)", operands; stream=scratch.queue) || return
    flat = run_to_number("argmax($text)", operands; stream=scratch.queue)
    dims = Broadcast.broadcast_shape(map(axes, operands.data)...)
    place = Tuple(CartesianIndices(dims)[flat])
    function element(x)
        x isa Term && !is_known(x) || return stand_in(x)
        return closing(work_out(x, scratch)) do values
            values[ntuple(axis -> min(get(place, axis, 1), size(values, axis)), ndims(values))...]
        end
    end
    elements = map(element, guard.arguments)
    guard.f(elements...)
    refuse(:GSH_NOT_SUPPORTED, "no formula gives $(guard.f) of $elements; use Array(buffer)")
end

buffers_in(dotted::Broadcasted) = mapreduce(buffers_in, vcat, dotted.args; init=Buffer[])
buffers_in(x) = x isa Buffer ? Buffer[x] : Buffer[]

"Calls `f` with the text and operands of `term`, unless Julia would have thrown."
function when_allowed(f, term::Term, guards, queue::Stream, is_empty::Bool)
    closing(Scratch(queue)) do scratch
        is_empty || foreach(guard -> enforce(guard, scratch), guards)
        f(spelled(term, scratch)...)
    end
end

function store_term!(target::Buffer, term::Term, guards, queue::Stream)
    when_allowed(term, guards, queue, isempty(target)) do text, operands
        # Julia lets an operand have more axes than the target, if they have one element.
        extra = maximum(ndims, operands.data) - ndims(target)
        extra <= 0 && return run_formula!(target, text, operands; stream=queue)
        closing(part -> run_formula!(part, text, operands; stream=queue),
                view(target, axes(target)..., ntuple(Returns(1:1), extra)...))
    end
    return target
end

function Base.copy(dotted::Dotted)
    guards, queue = Guard[], queue_for(nothing, nothing, buffers_in(dotted)...)
    term = translate!(guards, dotted)
    result = filling(out -> store_term!(out, term, guards, queue),
                     Buffer{term.type}(undef, map(length, axes(dotted)); stream=queue))
    return ndims(result) == 0 ? closing(out -> Array(out)[], result) : result
end

is_copy(target, dotted::Broadcasted) =
    dotted.f === identity && only(dotted.args) isa Data && size(only(dotted.args)) == size(target)

function Broadcast.materialize!(target::Buffer{T}, dotted::Dotted) where {T}
    is_copy(target, dotted) && eltype(only(dotted.args)) === T &&
        return copyto!(target, only(dotted.args))
    Broadcast.check_broadcast_axes(axes(target), dotted.args...)
    guards = Guard[]
    term = guarded!(guards, convert, T, translate!(guards, dotted))
    return store_term!(target, term, guards,
                       queue_for(nothing, nothing, target, buffers_in(dotted)...))
end

# With no Buffer on the right, any function will do. One such as `rand.()` has no axes of its own,
# and is still called once for each element.
function Broadcast.materialize!(target::Buffer{T}, source::Broadcasted) where {T}
    source.f === identity && only(source.args) isa Number && return fill!(target, only(source.args))
    is_copy(target, source) && return copyto!(target, only(source.args))
    return copyto!(target, Broadcast.materialize!(Array{T}(undef, size(target)), source))
end

Broadcast.materialize!(target::Buffer, source::Buffer) =
    Broadcast.materialize!(target, Broadcast.broadcasted(identity, source))

function Base.copyto!(target::AbstractArray, dotted::Dotted)
    is_copy(target, dotted) && return copyto!(target, only(dotted.args))
    result = Broadcast.materialize(Broadcasted{BufferStyle}(dotted.f, dotted.args))
    return target .= result isa Buffer ? closing(Array, result) : result
end

for f in (:+, :-), (A, B) in ((Buffer, Data), (AbstractArray, Buffer))
    @eval Base.$f(a::$A, b::$B) = (promote_shape(size(a), size(b)); broadcast($f, a, b))
end
Base.:-(a::Buffer) = broadcast(-, a)
Base.:*(a::Buffer, x::Number) = a .* x
Base.:*(x::Number, a::Buffer) = x .* a
Base.:/(a::Buffer, x::Number) = a ./ x
Base.:\(x::Number, a::Buffer) = x .\ a
