# Affine maps and interpolation, in Julia's indices: first axis first, counted from 1.

const EXTEND = Choices("mode", "GSH_EXTEND_")
push!(EXTEND.values, :grid_mirror => GSH_EXTEND_REFLECT)

"Gives C's matrix and offset for the map `i -> matrix * i + offset` from `dims` to `rows` axes."
function c_affine(matrix, offset, rows::Int, dims::Dims)
    columns = length(dims)
    linear = matrix isa UniformScaling ? Matrix{Float64}(matrix, rows, columns) :
             Float64[x for x in matrix]
    shift = offset isa Number ? fill(Float64(offset), rows) : vec(Float64[x for x in offset])
    length(shift) == rows ||
        refuse(:GSH_SHAPE_MISMATCH, "offset must be one number or $rows, not $(length(shift))")
    if size(linear) == (rows,) == (columns,)
        linear = LinearAlgebra.diagm(linear)
    elseif size(linear) in ((rows, columns + 1), (rows + 1, columns + 1))
        size(linear, 1) == rows ||
            call(gsh_affine_check_last_row, columns, linear[end, :], collect(Int64, dims))
        iszero(shift) ||
            refuse(:GSH_INVALID_ARGUMENT,
                   "a homogeneous matrix holds its own offset; leave `offset` out")
        linear, shift = linear[1:rows, 1:columns], linear[1:rows, end]
    elseif size(linear) != (rows, columns)
        refuse(:GSH_SHAPE_MISMATCH, "matrix has size $(size(linear)), but must be " *
                                    "($rows, $columns), a diagonal, or homogeneous")
    end
    all(isfinite, linear) && all(isfinite, shift) ||
        refuse(:GSH_INVALID_ARGUMENT,
               "the matrix and the offset must be finite, not $linear and $shift")
    # C's index j is Julia's i - 1, so it reads at matrix * (j + 1) + offset - 1.
    return Float64[linear[row, column] for row in rows:-1:1 for column in columns:-1:1],
           Float64[shift[row] + (sum(linear[row, :]) - 1) for row in rows:-1:1]
end

"""
    resample(texture, matrix, offset=0; output_shape, label, stream)
    resample!(out, texture, matrix, offset=0; stream)

Computes `out[i] = data[matrix * i + offset]` with the texture's filter and address modes. `matrix`
is square, a diagonal, or homogeneous. Channels have no part in it, nor in `output_shape`, which is
by default the texture's. A new result is a Buffer.
"""
function resample(texture::Texture, matrix, shift=0;
                  offset=shift, output_shape=nothing, label=nothing, stream=nothing)
    texels = as_dims(something(output_shape, size(texture)[1+(texture.channels>1):end]))
    out = Buffer{texture.sample_type}(undef, with_channels(texture, texels);
                                      texture.device, label, stream)
    return filling(target -> resample!(target, texture, matrix, offset; stream), out)
end

function resample!(out::Data, texture::Texture, matrix, shift=0; offset=shift, stream=nothing)
    n = texture.coordinates
    dims = ntuple(axis -> size(out, axis + (texture.channels > 1)), n)
    # C refuses any other kind by name, whatever the matrix.
    affine = texture.kind === :plain ? c_affine(matrix, offset, n, dims) : (zeros(n, n), C_NULL)
    return run_into(out, gsh_texture_resample, queue_for(stream, nothing, texture, out), texture,
                    affine...)
end

function describe_spline(flags; order::Integer=3, mode=:constant, cval::Number=0, prefilter=true)
    flags |= prefilter ? 0 : GSH_RESAMPLE_NO_PREFILTER
    cval_magnitude = is_rounded(cval) && abs(big(cval)) <= typemax(UInt64) ? abs(big(cval)) : 0
    return order, Ref(gsh_resample_desc(; mode=code_of(EXTEND, mode), flags, cval=reim(cval),
                                        cval_magnitude))
end

"""
    affine_transform(data, matrix, offset=0; output_shape, order=3, mode=:constant, cval=0,
                     prefilter=true, device, stream)
    affine_transform!(out, data, matrix, offset=0; ...)

Computes `out[i] = data[matrix * i + offset]` exactly, as `scipy.ndimage` does but for counting from
1. `order` is 0, 1 or 3. A new result has the data's type, and is a Buffer if `data` is one.
"""
function affine_transform(data::Data, matrix, shift=0; offset=shift,
                          output_shape=size(data), device=nothing, stream=nothing, spline...)
    queue = queue_for(stream, device, data)
    return new_result(element_type(data), as_dims(output_shape), queue, data) do out
        affine_transform!(out, data, matrix, offset; stream=queue, spline...)
    end
end

function affine_transform!(out::Data, data::Data, matrix, shift=0;
                           offset=shift, device=nothing, stream=nothing, spline...)
    queue = queue_for(stream, device, data, out)
    affine = c_affine(matrix, offset, ndims(data), size(out))
    settings = describe_spline(0; spline...)
    return run_into(out, gsh_view_affine_transform, queue, input(data), affine..., settings...)
end

"""
    map_coordinates(data, coordinates; order=3, mode=:constant, cval=0, prefilter=true, ...)
    map_coordinates!(out, data, coordinates; ...)

Computes `out[i] = data[coordinates[i, 1], coordinates[i, 2], ...]`, where `i` is one index or more.
It is otherwise as `affine_transform`.
"""
function map_coordinates(data::Data, coordinates::Data; device=nothing, stream=nothing, spline...)
    queue = queue_for(stream, device, data, coordinates)
    dims = size(coordinates)[1:end-1]
    return new_result(element_type(data), dims, queue, data, coordinates) do out
        map_coordinates!(out, data, coordinates; stream=queue, spline...)
    end
end

function map_coordinates!(out::Data, data::Data, coordinates::Data;
                          device=nothing, stream=nothing, spline...)
    queue, last = queue_for(stream, device, data, coordinates, out), ndims(coordinates)
    if last < 2 || size(coordinates, last) != ndims(data)
        refuse(:GSH_SHAPE_MISMATCH, "coordinates has size $(size(coordinates)), but data with " *
                                    "$(ndims(data)) axes takes (n, $(ndims(data)))")
    end
    settings = describe_spline(GSH_RESAMPLE_ONE_BASED; spline...)
    # C takes the last axis's coordinate first.
    points = view(coordinates, ntuple(Returns(:), last - 1)..., ndims(data):-1:1)
    try
        run_into(out, gsh_view_map_coordinates, queue, input(data), input(points), settings...)
    finally
        points isa Buffer && close(points)
    end
end
