# Running sums, differences and reductions of Buffers. Result types and refusals are C's.

result_type(reduction, values::Data) =
    ELEMENT_TYPES[read_out(Int32, gsh_reduction_get_dtype, reduction,
                           dtype_code(element_type(values)))]

"""
    cumsum(values::Buffer; dims, exclusive=false, stream)
    cumsum!(out, values::Buffer; ...)

Exclusive sums start with 0. Integers widen to 64 bits, unless `out` has their own type.
"""
Base.cumsum(values::Buffer; dims=nothing, exclusive::Bool=false, stream=nothing) =
    filling(out -> cumsum!(out, values; dims, exclusive, stream),
            similar(values, result_type(GSH_REDUCE_SUM, values); stream))

Base.cumsum!(out::Buffer, values::Buffer; options...) = scan_into(out, values; options...)
Base.cumsum!(out::AbstractArray, values::Buffer; options...) = scan_into(out, values; options...)

function scan_into(out::Data, values::Buffer; dims=nothing, exclusive::Bool=false, stream=nothing)
    kind = exclusive ? GSH_SCAN_EXCLUSIVE : GSH_SCAN_INCLUSIVE
    queue = queue_for(stream, nothing, values, out)
    isnothing(dims) && return run_into(out, gsh_view_scan, queue, input(values), kind)
    return run_into(out, gsh_view_scan_axis, queue, input(values), kind, c_axis(dims, values))
end

"""
    diff(values::Buffer, n=1; stream)

Gives the differences of neighbours, taken `n` times.
"""
function Base.diff(values::Buffer, n::Integer=1; stream=nothing)
    queue = queue_for(stream, nothing, values)
    count = max(length(values) - abs(Int(n)), 0)
    return new_result(eltype(values), (count,), queue, values) do out
        run_into(out, gsh_view_diff, queue, input(values), n)
    end
end

"""
    adjacent_difference(values; device, stream)
    adjacent_difference!(out, values; ...)

Gives the first element and then `diff(values)`, which undoes `cumsum`.
"""
function adjacent_difference(values::Data; device=nothing, stream=nothing)
    queue = queue_for(stream, device, values)
    return new_result(out -> adjacent_difference!(out, values; stream=queue), element_type(values),
                      size(values), queue, values)
end

adjacent_difference!(out::Data, values::Data; device=nothing, stream=nothing) =
    run_into(out, gsh_view_diff_adjacent, queue_for(stream, device, values, out), input(values))

reduce_into(out::Data, reduction, values::Buffer, stream) =
    run_into(out, gsh_view_reduce, queue_for(stream, nothing, values, out), input(values),
             reduction)

reduce_to_number(reduction, values::Buffer, stream) =
    reduce_into(Array{result_type(reduction, values)}(undef), reduction, values, stream)[]

# The forms with `!` only queue the work, if their `out` of one element is a Buffer.
for (name, reduction) in (:sum => GSH_REDUCE_SUM, :minimum => GSH_REDUCE_MIN,
                          :maximum => GSH_REDUCE_MAX)
    @eval Base.$name(values::Buffer; stream=nothing) = reduce_to_number($reduction, values, stream)
    @eval Base.$(Symbol(name, :!))(out::Data, values::Buffer; stream=nothing) =
        reduce_into(out, $reduction, values, stream)
end

Base.extrema(values::Buffer; stream=nothing) = (minimum(values; stream), maximum(values; stream))

LinearAlgebra.norm(values::Buffer; stream=nothing) =
    reduce_to_number(GSH_REDUCE_NORM, values, stream)

function LinearAlgebra.dot(a::Buffer, b::Buffer; stream=nothing)
    check_sizes(a, b)
    return run_into(Array{eltype(a)}(undef), gsh_view_dot, queue_for(stream, nothing, a, b),
                    input(a), input(b))[]
end
