# Reductions of Buffers: of everything, to a number, or along `dims`, to a Buffer.

function reduced_axes(values::Buffer, dims)
    all(axis -> axis isa Integer && axis >= 1, dims) ||
        throw(ArgumentError("dims must be integers from 1, not $dims"))
    return Int[axis for axis in 1:ndims(values) if axis in dims]
end

"Gives C's reduction `name` of `f.(values)`, or writes it to `out`."
function reduce_with(name::Symbol, f, values::Buffer, dims, stream; options="", out=nothing)
    guards, queue = Guard[], queue_for(stream, nothing, values, out)
    term = guarded!(guards, f, leaf(values))
    if name in (:any, :all) ? term.type !== Bool :
       name in (:min, :max, :argmin, :argmax) && is_complex(term)
        refuse(:GSH_TYPE_MISMATCH, "Julia has no $name of $(term.type) elements")
    end
    # Julia's product of Bools is one too.
    name === :prod && term.type === Bool && (name = :all)
    is_known(term) && (term = choose(term.type, node(Bool, :bool, leaf(values)), term, term))
    if !(dims isa Colon)
        options *= ",keepdims=True,dims=($(join("$axis," for axis in reduced_axes(values, dims))))"
    end
    when_allowed(term, guards, queue, isempty(values)) do text, operands
        reduction = "$name($text$options)"
        isnothing(out) || return run_formula!(out, reduction, operands; stream=queue)
        (dims isa Colon ? run_to_number : run_formula)(reduction, operands; stream=queue)
    end
end

for (f, name) in (:sum => :sum, :prod => :prod, :minimum => :min, :maximum => :max, :any => :any,
                  :all => :all)
    @eval Base.$f(values::Buffer; options...) = $f(identity, values; options...)
    @eval Base.$f(f, values::Buffer; dims=:, stream=nothing) =
        reduce_with($(QuoteNode(name)), f, values, dims, stream)
end

Base.count(values::Buffer; options...) = count(identity, values; options...)
Base.count(f, values::Buffer; options...) =
    guarded!(Guard[], f, leaf(values)).type === Bool ? sum(f, values; options...) :
    refuse(:GSH_TYPE_MISMATCH, "count needs Bool elements; give it a test, as in count(>(0), a)")

# No Buffer holds a CartesianIndex, so these come to the host.
for name in (:argmin, :argmax)
    @eval Base.$name(values::Buffer; dims=:, stream=nothing) =
        find_places($(QuoteNode(name)), values, dims, stream)
end

function find_places(name::Symbol, values::Buffer, dims, stream)
    places = ndims(values) == 1 ? LinearIndices(size(values)) : CartesianIndices(size(values))
    found = reduce_with(name, identity, values, dims, stream)
    dims isa Colon && return places[found]
    along, steps = reduced_axes(values, dims), closing(part -> Array(part; stream), found)
    within = CartesianIndices(ntuple(i -> i in along ? size(values, i) : 1, ndims(values)))
    return [places[max(line, within[steps[line]])] for line in CartesianIndices(steps)]
end

# These only queue the work, if `out` is a Buffer. As in Base, they reduce where it has one element.
for (f, name, reduction) in ((:sum!, :sum, GSH_REDUCE_SUM), (:minimum!, :min, GSH_REDUCE_MIN),
                             (:maximum!, :max, GSH_REDUCE_MAX))
    @eval Base.$f(out::Data, values::Buffer; stream=nothing) =
        reduce_into(out, $(QuoteNode(name)), $reduction, values, stream)
end

function reduce_into(out::Data, name::Symbol, reduction, values::Buffer, stream)
    queue = queue_for(stream, nothing, values, out)
    length(out) == 1 && return run_into(out, gsh_view_reduce, queue, input(values), reduction)
    T = result_type(reduction, values)
    eltype(out) === T || refuse(:GSH_TYPE_MISMATCH, "out holds $(eltype(out)), but must hold $T")
    dims = filter(axis -> size(out, axis) == 1, 1:ndims(values))
    extents = ntuple(axis -> size(out, axis), max(ndims(out), ndims(values)))
    shaped = view(out, map(Base.OneTo, extents)...)
    try
        reduce_with(name, identity, values, dims, stream; out=shaped)
    finally
        shaped isa Buffer && close(shaped)
    end
    return out
end

Base.extrema(values::Buffer; stream=nothing) = (minimum(values; stream), maximum(values; stream))

LinearAlgebra.norm(values::Buffer; stream=nothing) = reduce_with(:norm, identity, values, :, stream)

function LinearAlgebra.dot(a::Buffer, b::Buffer; stream=nothing)
    check_sizes(a, b)
    return run_into(Array{eltype(a)}(undef), gsh_view_dot, queue_for(stream, nothing, a, b),
                    input(a), input(b))[]
end
