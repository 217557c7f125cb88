# Running sums and differences of Buffers. Result types and refusals are C's.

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
    diff(values::Buffer, n=1; dims, stream)

Gives the differences of neighbours along `dims`, which a vector does not need, taken `n` times.
"""
function Base.diff(values::Buffer{T,N}, n::Integer=1; dims::Union{Nothing,Integer}=nothing,
                   stream=nothing) where {T,N}
    isnothing(dims) && N != 1 && refuse(:GSH_SHAPE_MISMATCH, "diff of $values needs dims=")
    along, queue = something(dims, 1), queue_for(stream, nothing, values)
    axis = c_axis(along, values)
    # In Julia the difference of two Bools is an Int.
    T === Bool && return closing(numbers -> diff(numbers, n; dims, stream),
                                 evaluate("int64(values)"; values, stream))
    extents = Base.setindex(size(values), max(size(values, along) - abs(Int(n)), 0), along)
    return new_result(T, extents, queue, values) do out
        run_into(out, gsh_view_diff_axis, queue, input(values), n, axis)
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
