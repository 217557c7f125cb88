# CUDA's opaque image storage, and the surfaces through which kernels write it.

const KIND = Choices("kind", "GSH_ARRAY_")

"""
    TextureArray(data; kind=:plain, channels=1, writable=false, device, stream, label)
    TextureArray{T}(undef, dims...; ...)

Storage that a `Texture` reads and a `Surface` writes. A fetch at (x, y, z) reads `data[x, y, z]`.
Two to four `channels` are the first axis. With `kind` `:layered`, `:cubemap` or `:layered_cubemap`,
faces and then layers are the last.
"""
struct TextureArray{T,N} <: Resource
    handle::Handle
    device::Device
    dims::Dims{N}
    kind::Symbol
    channels::Int
    writable::Bool
end

function TextureArray(handle::Handle)
    found = read_out(gsh_array_info, gsh_array_get_info, gsh_array(handle.id))
    dims, kind = julia_axes(found.shape, found.ndim), name_of(KIND, found.kind)
    type = TextureArray{ELEMENT_TYPES[found.dtype],length(dims)}
    return type(handle, Device(found.device), dims, kind, found.channels, found.writable != 0)
end

new_array(f, arguments...) = TextureArray(create(gsh_array, gsh_array_release, f, arguments...))

function describe_array(queue::Stream; kind=:plain, channels::Integer=1, writable::Bool=false,
                        label=nothing)
    collect_if_grown(queue.device)
    return labelled(gsh_array_desc, label; kind=code_of(KIND, kind), channels, writable)
end

function TextureArray(data::Data; device=nothing, stream=nothing, options...)
    queue = queue_for(stream, device, data; copy=true)
    return new_array(gsh_array_create, queue, input(data), describe_array(queue; options...))
end

function TextureArray{T}(::UndefInitializer, extents...;
                         device=nothing, stream=nothing, options...) where {T}
    dims, queue = as_dims(extents...), queue_for(stream, device)
    return new_array(gsh_array_allocate, queue, dtype_code(T), length(dims), collect(c_axes(dims)),
                     describe_array(queue; options...))
end

TextureArray{T}(f::Function, arguments...; options...) where {T} =
    closing(f, TextureArray{T}(arguments...; options...))

Base.eltype(::Type{<:TextureArray{T}}) where {T} = T
Base.ndims(array::TextureArray) = length(array.dims)
Base.size(array::TextureArray) = array.dims
Base.size(array::TextureArray, axis::Integer) = axis > ndims(array) ? 1 : array.dims[axis]
native(array::TextureArray) = read_out(Ptr{Cvoid}, gsh_array_get_native, array)
details(array::TextureArray) = ("$(size_text(size(array))) $(eltype(array))", array.kind)

function c_origin(array::TextureArray, origin, data::Data)
    isnothing(origin) && (check_sizes(array, data); return C_NULL)
    start = as_dims(Tuple(origin))
    if !(length(start) == ndims(data) == ndims(array))
        refuse(:GSH_SHAPE_MISMATCH, "a region of $array needs $(ndims(array)) axes, " *
                                    "not origin $start and size $(size(data))")
    end
    region = map((first, extent) -> range(first; length=extent), start, size(data))
    checkbounds(Bool, CartesianIndices(size(array)), region...) || throw(BoundsError(array, region))
    return collect(c_axes(start .- 1))
end

Base.summary(io::IO, array::TextureArray) = show(io, array)

"""
    copyto!(array, source; origin, stream)
    copyto!(target, array; origin, stream)

Writes or reads a `TextureArray`: all of it, or the region whose first element is at `origin`.
"""
function Base.copyto!(array::TextureArray, source::Data; origin=nothing, stream=nothing)
    queue = queue_for(stream, nothing, array)
    write_as(eltype(array), source, gsh_array_write, gsh_array_convert, queue, array,
             c_origin(array, origin, source))
    return array
end

Base.copyto!(target::Buffer, array::TextureArray; options...) = read_into(target, array; options...)
Base.copyto!(target::AbstractArray, array::TextureArray; options...) =
    read_into(target, array; options...)

function read_into(target::Data, array::TextureArray{T}; origin=nothing, stream=nothing) where {T}
    if target isa AbstractArray && eltype(target) !== T
        return copyto!(target, copyto!(Array{T}(undef, size(target)), array; origin, stream))
    end
    queue = queue_for(stream, nothing, array)
    return run_into(target, gsh_array_read, queue, array, c_origin(array, origin, target))
end

Base.Array(array::TextureArray; stream=nothing) =
    copyto!(Array{eltype(array)}(undef, size(array)), array; stream)

"""
    Surface(array)

Lets kernels read and write a `TextureArray` that was made `writable`. A surface's x counts bytes.
"""
struct Surface <: Resource
    handle::Handle
    device::Device
end

Surface(array::TextureArray) =
    Surface(create(gsh_surface, gsh_surface_release, gsh_surface_create, array), array.device)
TextureArray(surface::Surface) = new_array(gsh_surface_get_array, surface)
native(surface::Surface) = read_out(UInt64, gsh_surface_get_native, surface)
