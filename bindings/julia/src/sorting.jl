# Sorting and searching. Unlike with `isless`, -0.0 equals 0.0, and NaN is last in both directions.

c_order(rev::Bool) = rev ? GSH_ORDER_DESCENDING : GSH_ORDER_ASCENDING

"Gives C's number for the first of the `count` axes from `dims` on. `nothing` is all as one."
c_axis(::Nothing, ::Data, count=1) = GSH_AXIS_FLAT
function c_axis(dims::Integer, data::Data, count=1)
    1 <= dims <= ndims(data) + 1 - count ||
        refuse(:GSH_OUT_OF_RANGE, "dims is $dims, but the size is $(size(data))")
    return ndims(data) + 1 - count - dims
end

sort_into(out, keys, ::Nothing, rev, queue) =
    run_into(out, gsh_view_sort, queue, input(keys), c_order(rev))
sort_into(out, keys, dims, rev, queue) =
    run_into(out, gsh_view_sort_axis, queue, input(keys), c_order(rev), c_axis(dims, keys))

Base.sort!(keys::Buffer; dims=nothing, rev::Bool=false, stream=nothing) =
    sort_into(keys, keys, dims, rev, queue_for(stream, nothing, keys))

function Base.sort(keys::Buffer; dims=nothing, rev::Bool=false, stream=nothing)
    queue = queue_for(stream, nothing, keys)
    return new_result(out -> sort_into(out, keys, dims, rev, queue), eltype(keys), size(keys),
                      queue, keys)
end

"""
    argsort(keys; dims, rev=false, device, stream)

Gives the `sortperm` of each line along `dims`, so the indices count within their line.
"""
function argsort(keys::Data; dims::Integer, rev::Bool=false, device=nothing, stream=nothing)
    queue = queue_for(stream, device, keys)
    return new_result(Int64, size(keys), queue, keys) do out
        run_into(out, gsh_view_argsort_axis, queue, input(keys), c_order(rev), 1,
                 c_axis(dims, keys))
    end
end

Base.sortperm!(out::Data, keys::Buffer; rev::Bool=false, stream=nothing) =
    run_into(out, gsh_view_argsort, queue_for(stream, nothing, keys, out), input(keys),
             c_order(rev), 1)

Base.sortperm(keys::Buffer; rev::Bool=false, stream=nothing) =
    filling(out -> sortperm!(out, keys; rev, stream), similar(keys, Int64; stream))

"""
    sort_by_key(keys, values; rev=false, device, stream)
    sort_by_key!(keys, values; ...)

Sorts `keys` stably, moves each of `values` with its key, and gives both.
"""
function sort_by_key(keys::Data, values::Data; rev::Bool=false, device=nothing, stream=nothing)
    queue, moved = queue_for(stream, device, keys, values), Ref{Data}()
    sorted = new_result(element_type(keys), size(keys), queue, keys, values) do out_keys
        moved[] = new_result(element_type(values), size(values), queue, keys, values) do out_values
            sort_pairs_into(out_keys, out_values, keys, values, rev, queue)
        end
    end
    return sorted, moved[]
end

function sort_by_key!(keys::Data, values::Data; rev::Bool=false, device=nothing, stream=nothing)
    sort_pairs_into(keys, values, keys, values, rev, queue_for(stream, device, keys, values))
    return keys, values
end

function sort_pairs_into(out_keys, out_values, keys, values, rev, queue)
    writing(out_keys, queue) do target
        run_into(out_values, gsh_view_sort_by_key, queue, input(keys), input(values), c_order(rev),
                 target)
    end
end

"""
    searchsortedfirst(keys::Buffer, queries; rev=false, stream)
    searchsortedlast(keys::Buffer, queries; rev=false, stream)

As Base's, for one number, or for each of an array of queries, which gives a Buffer of indices.
"""
Base.searchsortedfirst(keys::Buffer, queries; rev::Bool=false, stream=nothing) =
    search(keys, queries, rev, stream, GSH_SIDE_LEFT, 1)

# The last key that is not after a query has the number of such keys as its index.
Base.searchsortedlast(keys::Buffer, queries; rev::Bool=false, stream=nothing) =
    search(keys, queries, rev, stream, GSH_SIDE_RIGHT, 0)

search(keys::Buffer, query::Number, settings...) =
    closing(getindex, search(keys, fill(query), settings...))

function search(keys::Buffer, queries::Data, rev, stream, side, base)
    queue = queue_for(stream, nothing, keys, queries)
    # Promotion to a common type could round a query to the wrong side of a key.
    f, given = haskey(DTYPES, eltype(queries)) ? (gsh_view_searchsorted, (input(queries),)) :
               (gsh_view_search_numbers,
                (c_numbers(queries), ndims(queries), collect(c_axes(size(queries)))))
    return new_result(Int64, size(queries), queue, keys) do out
        run_into(out, f, queue, input(keys), given..., c_order(rev), side, base)
    end
end
