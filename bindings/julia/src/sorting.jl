# Sorting and searching. Unlike with `isless`, -0.0 equals 0.0, and NaN is last in both directions.

c_order(rev::Bool) = rev ? GSH_ORDER_DESCENDING : GSH_ORDER_ASCENDING

sort_into(out, keys, rev, queue) = run_into(out, gsh_view_sort, queue, input(keys), c_order(rev))

Base.sort!(keys::Buffer; rev::Bool=false, stream=nothing) =
    sort_into(keys, keys, rev, queue_for(stream, nothing, keys))

function Base.sort(keys::Buffer; rev::Bool=false, stream=nothing)
    queue = queue_for(stream, nothing, keys)
    return new_result(out -> sort_into(out, keys, rev, queue), eltype(keys), size(keys), queue,
                      keys)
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
