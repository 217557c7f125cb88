# Textures: filtered reads of a TextureArray or a Buffer.

const FILTER = Choices("filter", "GSH_FILTER_")
const ADDRESS = Choices("address", "GSH_ADDRESS_")
const COORDS = Choices("coords", "GSH_COORDS_")
const READ = Choices("read", "GSH_READ_"; without=(:only,))

"""
    Texture(data; filter=:point, address=:clamp, coords=:texel, read=:auto, border=0, ...)

A filter and address modes over a `TextureArray`, or over a copy of other data, which also takes
`TextureArray`'s keywords. With `share=true`, it is over a Buffer's own memory instead.

`address` is one mode, or one for each of x, y and z, and `border` is one number, or one for each
channel. A kernel's own fetch times `texture.scale` is in the data's units.
"""
struct Texture <: Resource
    handle::Handle
    device::Device
    dims::Dims
    kind::Symbol
    channels::Int
    filter::Symbol
    scale::Float64
    coordinates::Int  # how many a fetch takes
    element_type::Type
    sample_type::Type
end

function new_texture(f, arguments...)
    handle = create(gsh_texture, gsh_texture_release, f, arguments...)
    found = read_out(gsh_texture_info, gsh_texture_get_info, gsh_texture(handle.id))
    return Texture(handle, Device(found.device), julia_axes(found.shape, found.data_ndim),
                   name_of(KIND, found.kind), found.channels, name_of(FILTER, found.filter),
                   found.scale, found.ndim, ELEMENT_TYPES[found.dtype],
                   ELEMENT_TYPES[found.sample_dtype])
end

function describe_texture(data, kind::Symbol, channels;
                          filter=:point, address=:clamp, coords=:texel, read=:auto, border=0)
    axes = max(0, ndims(data) - (channels > 1) - (kind === :layered_cubemap ? 2 : kind !== :plain))
    modes = address isa Union{Tuple,AbstractVector} ? collect(address) : fill(address, axes)
    length(modes) == axes ||
        refuse(:GSH_INVALID_ARGUMENT,
               "address needs one mode, or one for each of $axes axes, not $address")
    codes = reverse!([code_of(ADDRESS, mode) for mode in modes])
    desc = Ref(gsh_texture_desc(filter=code_of(FILTER, filter), coords=code_of(COORDS, coords),
                                read=code_of(READ, read), address=padded(Int32, codes, Val(3))))
    T = data isa TextureArray ? eltype(data) : element_type(data)
    call(gsh_texture_set_border, desc, dtype_code(T), channels, c_numbers(border), length(border))
    return desc
end

Texture(array::TextureArray; sampling...) =
    new_texture(gsh_texture_create, array,
                describe_texture(array, array.kind, array.channels; sampling...))

function Texture(data::Data; share::Bool=false, kind=:plain, channels::Integer=1,
                 writable::Bool=false, label=nothing, device=nothing, stream=nothing, sampling...)
    if !share
        queue = queue_for(stream, device, data; copy=true)
        storage = describe_array(queue; kind, channels, writable, label)
        settings = describe_texture(data, name_of(KIND, code_of(KIND, kind)), channels; sampling...)
        return new_texture(gsh_texture_upload, queue, input(data), storage, settings)
    end
    if Symbol(kind) !== :plain || writable || !isnothing(label)
        refuse(:GSH_INVALID_ARGUMENT,
               "with share=true there is no TextureArray to take kind, writable or label")
    end
    queue_for(stream, device, data)
    return new_texture(gsh_texture_wrap, input(data), channels,
                       describe_texture(data, :plain, channels; sampling...))
end

TextureArray(texture::Texture) = new_array(gsh_texture_get_array, texture)
Base.size(texture::Texture) = texture.dims
Base.size(texture::Texture, axis::Integer) = axis > ndims(texture) ? 1 : texture.dims[axis]
Base.ndims(texture::Texture) = length(texture.dims)
Base.eltype(texture::Texture) = texture.element_type
native(texture::Texture) = read_out(UInt64, gsh_texture_get_native, texture)
details(texture::Texture) = (size_text(size(texture)), texture.filter)

with_channels(texture::Texture, dims::Dims) =
    texture.channels > 1 ? (texture.channels, dims...) : dims

"""
    sample(texture, points; stream)
    sample!(out, texture, points; stream)

Fetches the texture as a kernel would: the centre of `data[i]` is at `i - 0.5`, and layers count
from 0. `points` has a column for each point, with rows x, y and z, or is a vector of tuples. The
result has a value or a column of channels for each, and is a Buffer if `points` is one.
"""
function sample(texture::Texture, points::Data; stream=nothing)
    queue = queue_for(stream, nothing, texture, points)
    dims = with_channels(texture, (size(points, max(1, ndims(points))),))
    return new_result(out -> sample!(out, texture, points; stream), texture.sample_type, dims,
                      queue, points)
end

function sample!(out::Data, texture::Texture, points::Data; stream=nothing)
    queue = queue_for(stream, nothing, texture, points, out)
    if points isa Buffer && ndims(points) == 1
        return closing(row -> sample!(out, texture, row; stream), transpose(points))
    end
    columns = as_columns(points, texture.coordinates)
    if ndims(columns) != 2 || size(columns, 1) != texture.coordinates
        refuse(:GSH_SHAPE_MISMATCH,
               "points has size $(size(columns)), but $texture takes ($(texture.coordinates), n)")
    end
    T = eltype(columns) === Float32 ? Float32 : Float64
    return run_into(out, gsh_texture_sample, queue, texture, input(columns, T))
end

as_columns(points::Data, rows) = points
as_columns(points::AbstractVector, rows) =
    isempty(points) ? zeros(rows, 0) : stack(point -> Float64.(Tuple(point)), points)
