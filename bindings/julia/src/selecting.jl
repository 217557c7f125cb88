# Picking elements by index or by mask, histograms, and evenly spaced values.

"""
    take(values, indices; dims, device, stream)

Gives `values[indices]`, or with `dims` indexes that axis alone, as `values[:, indices]` does.
It waits for the indices to be checked. `buffer[indices]` does the same for a Buffer of indices.
"""
function take(values::Data, indices::Data; dims=nothing, device=nothing, stream=nothing)
    queue, axis = queue_for(stream, device, values, indices), c_axis(dims, values)
    extents = isnothing(dims) ? size(indices) :
              (size(values)[1:dims-1]..., size(indices)..., size(values)[dims+1:end]...)
    return new_result(element_type(values), extents, queue, values, indices) do out
        run_into(out, gsh_view_take, queue, input(values), input(indices), axis, GSH_AXES_FORTRAN)
    end
end

"""
    compress(mask, values; dims, device, stream)

Gives `values[mask]`. With `dims`, the mask covers the axes from that one on, as in
`values[:, mask]`. It waits for the size of the result. `buffer[mask]` does the same for a Buffer.
"""
function compress(mask::Data, values::Data; dims=nothing, device=nothing, stream=nothing)
    isnothing(dims) && ndims(mask) != 1 && check_sizes(values, mask)
    queue = queue_for(stream, device, values, mask)
    result = new_selection(gsh_view_compress, queue, input(values), input(mask),
                           c_axis(dims, values, ndims(mask)))
    return values isa Buffer || mask isa Buffer ? result : closing(Array, result)
end

function new_selection(f, queue::Stream, arguments...)
    collect_if_grown(queue.device)
    desc = labelled(gsh_buffer_desc, nothing)
    return adopt(read_out(gsh_view, f, queue, arguments..., desc), queue.device)
end

Base.getindex(buffer::Buffer, indices::Buffer) = take(buffer, indices)
Base.getindex(buffer::Buffer, mask::Buffer{Bool}) = compress(mask, buffer)

Base.findall(mask::Buffer{Bool,1}; stream=nothing) =
    new_selection(gsh_view_find_nonzero, queue_for(stream, nothing, mask), input(mask), 1)

"""
    histogram(values, bins::Integer=10; range, device, stream)
    histogram(values, edges; device, stream)

Gives `(counts, edges)`. `range` is a pair, by default the extrema of `values`. Each bin includes
its lower edge, and the last its upper one too.
"""
function histogram(values::Data, bins::Integer=10; range=nothing, device=nothing, stream=nothing)
    1 <= bins <= GSH_HISTOGRAM_MAX_BINS ||
        refuse(:GSH_OUT_OF_RANGE, "bins is $bins, but must be from 1 to $GSH_HISTOGRAM_MAX_BINS")
    queue, T = queue_for(stream, device, values), element_type(values)
    ends, counts = isnothing(range) ? C_NULL : input([range...]), Ref{Data}()
    edges = new_result(T <: AbstractFloat ? T : Float64, (Int(bins) + 1,), queue, values) do out
        writing(out, queue) do target
            counts[] = new_result(Int64, (Int(bins),), queue, values) do out_counts
                run_into(out_counts, gsh_view_histogram, queue, input(values), ends, target)
            end
        end
    end
    return counts[], edges
end

function histogram(values::Data, edges::Data; device=nothing, stream=nothing)
    queue = queue_for(stream, device, values, edges)
    counts = new_result(Int64, (max(length(edges) - 1, 0),), queue, values, edges) do out
        run_into(out, gsh_view_histogram_between, queue, input(values), input(edges))
    end
    return counts, edges
end

"""
    arange!(out::Buffer, start=1, step=1; stream)

Fills `out` with `start`, `start + step` and so on, rounded as by NumPy's `arange`.
"""
arange!(out::Buffer, start::Number=1, step::Number=1; stream=nothing) =
    run_into(out, gsh_view_arange, queue_for(stream, nothing, out), Ref(c_number(start)),
             Ref(c_number(step)))

"""
    linspace!(out::Buffer, start, stop; endpoint=true, stream)

Fills `out` with evenly spaced values from `start` to `stop`, rounded as by NumPy's `linspace`.
"""
linspace!(out::Buffer, start::Number, stop::Number; endpoint::Bool=true, stream=nothing) =
    run_into(out, gsh_view_linspace, queue_for(stream, nothing, out),
             input([float(start), float(stop)]), endpoint)
