# SciPy's zoom, shift, rotate and spline filters, in Julia's axes.

"Reads one number for every axis of `data`, or one for each, in C's order."
c_reals(given, data::Data, what) = reverse(Float64.(for_each_axis(given, ndims(data), what)))

function c_shape(f, data::Data, settings...)
    made = Vector{Int64}(undef, max(ndims(data), 1))
    call(f, ndims(data), reverse(Int64[size(data)...]), settings..., made)
    return Tuple(reverse(made[1:ndims(data)]))
end

"Makes a result of that type and size for `into!`, which takes it, `data` and `arguments`."
function moved(into!, T::Type, dims::Dims, data::Data, arguments...;
               device=nothing, stream=nothing, options...)
    queue = queue_for(stream, device, data)
    return new_result(T, dims, queue, data) do out
        into!(out, data, arguments...; stream=queue, options...)
    end
end

function move_into(out::Data, f, data::Data, flags, arguments...;
                   device=nothing, stream=nothing, spline...)
    return run_watched(out, f, queue_for(stream, device, data, out), input(data), arguments...,
                       describe_spline(flags; spline...)...)
end

"""
    zoom(data, factors; grid_mode=false, order=3, mode=:constant, cval=0, prefilter=true, ...)
    zoom!(out, data; ...)

Stretches `data` by one factor, or one for each axis, or to the size of `out`. It is otherwise as
`affine_transform`.
"""
function zoom(data::Data, factors; options...)
    dims = c_shape(gsh_resample_zoomed_shape, data, c_reals(factors, data, "factors"))
    return moved(zoom!, element_type(data), dims, data; options...)
end

zoom!(out::Data, data::Data; grid_mode::Bool=false, options...) =
    move_into(out, gsh_view_zoom, data, grid_mode ? GSH_RESAMPLE_GRID_MODE : 0; options...)

"""
    shift(data, by; order=3, mode=:constant, cval=0, prefilter=true, ...)
    shift!(out, data, by; ...)

Computes `out[i] = data[i - by]`, where `by` is one number, or one for each axis.
"""
shift(data::Data, by; options...) =
    moved(shift!, element_type(data), size(data), data, by; options...)

shift!(out::Data, data::Data, by; options...) =
    move_into(out, gsh_view_shift, data, 0, c_reals(by, data, "by"); options...)

# C's axes are in the other order, so its turns go the other way.
function c_turn(data::Data, degrees::Real, dims)
    length(dims) == 2 || refuse(:GSH_SHAPE_MISMATCH, "dims must be two axes, not $dims")
    return -Float64(degrees), (ndims(data) .- as_axes(dims, ndims(data)))...
end

"""
    rotate(data, degrees; dims=(1, 2), reshape=true, order=3, mode=:constant, cval=0, ...)
    rotate!(out, data, degrees; ...)

Turns `data` about its centre in the plane of `dims`, the way that `rotl90` does. With `reshape` the
result holds all of it. `out` may have any size in that plane. `LinearAlgebra` has a `rotate!` too,
so write `GPUShim.rotate!`.
"""
function rotate(data::Data, degrees::Real; dims=(1, 2), reshape::Bool=true, options...)
    turn = c_turn(data, degrees, dims)
    extents = reshape ? c_shape(gsh_resample_rotated_shape, data, turn...) : size(data)
    return moved(rotate!, element_type(data), extents, data, degrees; dims, options...)
end

rotate!(out::Data, data::Data, degrees::Real; dims=(1, 2), options...) =
    move_into(out, gsh_view_rotate, data, 0, c_turn(data, degrees, dims)...; options...)

"""
    spline_filter(data; dims=:, order=3, mode=:mirror, progress=false, device, stream)
    spline_filter!(out, data; ...)

Gives the coefficients of the spline through `data` along `dims`, for use with `prefilter=false`. A
new result is in double precision.
"""
spline_filter(data::Data; options...) =
    moved(spline_filter!, promote_type(element_type(data), Float64), size(data), data; options...)

function spline_filter!(out::Data, data::Data; dims=:, order::Integer=3, mode=:mirror,
                        progress::Bool=false, device=nothing, stream=nothing)
    bits = reduce(|, 1 .<< (ndims(data) .- as_axes(dims, ndims(data))); init=0)
    return move_into(out, gsh_view_spline_filter, data, 0, bits;
                     order, mode, progress, device, stream)
end
