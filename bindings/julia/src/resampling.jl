# Affine maps and interpolation, in Julia's indices: first axis first, counted from 1.

const EXTEND = Choices("mode", "GSH_EXTEND_")
push!(EXTEND.values, :grid_mirror => GSH_EXTEND_REFLECT)

"Gives the `matrix`, `offset` and `axes` of C's calls, with `counts` of axes on both sides."
c_affine(matrix, offset, counts...) =
    input(Float64[x for x in matrix]), input(Float64[x for x in offset]), GSH_AXES_FORTRAN
c_affine(matrix::UniformScaling, offset, m, n=m) = c_affine(Matrix(matrix, m, n), offset)

"""
    resample(texture, matrix, offset=0; output_shape, label, stream)
    resample!(out, texture, matrix, offset=0; stream)

Computes `out[i] = data[matrix * i + offset]` with the texture's filter and address modes. `matrix`
is square, a diagonal, or homogeneous. Channels have no part in it, nor in `output_shape`, which is
by default the texture's. A new result is a Buffer.
"""
function resample(texture::Texture, matrix, by=0;
                  offset=by, output_shape=nothing, label=nothing, stream=nothing)
    texels = as_dims(something(output_shape, size(texture)[1+(texture.channels>1):end]))
    out = Buffer{texture.sample_type}(undef, with_channels(texture, texels);
                                      texture.device, label, stream)
    return filling(target -> resample!(target, texture, matrix, offset; stream), out)
end

function resample!(out::Data, texture::Texture, matrix, by=0; offset=by, stream=nothing)
    return run_into(out, gsh_texture_transform, queue_for(stream, nothing, texture, out), texture,
                    c_affine(matrix, offset, texture.coordinates)...)
end

function describe_spline(flags; order::Integer=3, mode=:constant, cval::Number=0, prefilter=true,
                         progress::Bool=false)
    flags |= prefilter ? 0 : GSH_RESAMPLE_NO_PREFILTER
    desc = Ref(gsh_resample_desc(; mode=code_of(EXTEND, mode), flags, watching(progress)...))
    call(gsh_resample_set_cval, desc, Ref(c_number(cval)))
    return order, desc
end

"""
    affine_transform(data, matrix, offset=0; output_shape, order=3, mode=:constant, cval=0,
                     prefilter=true, progress=false, device, stream)
    affine_transform!(out, data, matrix, offset=0; ...)

Computes `out[i] = data[matrix * i + offset]` exactly, as `scipy.ndimage` does but for counting from
1. `order` is 0 to 5. A new result has the data's type, and is a Buffer if `data` is one.
"""
function affine_transform(data::Data, matrix, by=0; offset=by,
                          output_shape=size(data), device=nothing, stream=nothing, spline...)
    queue = queue_for(stream, device, data)
    return new_result(element_type(data), as_dims(output_shape), queue, data) do out
        affine_transform!(out, data, matrix, offset; stream=queue, spline...)
    end
end

function affine_transform!(out::Data, data::Data, matrix, by=0;
                           offset=by, device=nothing, stream=nothing, spline...)
    queue = queue_for(stream, device, data, out)
    affine = c_affine(matrix, offset, ndims(data), ndims(out))
    settings = describe_spline(0; spline...)
    return run_watched(out, gsh_view_transform, queue, input(data), affine..., settings...)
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
        run_watched(out, gsh_view_map_coordinates, queue, input(data), input(points), settings...)
    finally
        points isa Buffer && close(points)
    end
end
