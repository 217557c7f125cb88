# A Buffer's elements, as an array on the host.

const ACCESS = Choices("access", "GSH_ACCESS_")

"""
    Mapping(buffer; access=:read_write, stream)

An `AbstractArray` of the Buffer's elements: in place if the host can reach them, and else a copy,
which `close` or the end of a `do` block writes back, and the collector does not. `access` may also
be `:read`, or `:write`, which starts with unspecified values.
"""
struct Mapping{T,N} <: AbstractArray{T,N}
    handle::Handle
    stream::Stream
    address::Ptr{Cvoid}
    layout::Layout{N}
    writable::Bool
end

function Mapping(buffer::Buffer{T,N}; access=:read_write, stream=nothing) where {T,N}
    queue = queue_for(stream, nothing, buffer)
    wait_until_done(buffer)
    handle = create(gsh_mapping, gsh_mapping_release, gsh_mapping_create, queue, input(buffer),
                    code_of(ACCESS, access), C_NULL)
    view = read_out(gsh_view, gsh_mapping_get_view, gsh_mapping(handle.id))
    return Mapping{T,N}(handle, queue, view.host, layout_of(view),
                        view.flags & GSH_VIEW_READ_ONLY == 0)
end

function Base.close(mapping::Mapping)
    isopen(mapping) || return
    # The call waits for the copy, so any stream will do.
    queue = isopen(mapping.stream) ? mapping.stream : default_stream(mapping.stream.device)
    closing(handle -> call(gsh_mapping_unmap, queue, gsh_mapping(handle.id), C_NULL),
            mapping.handle)
end

Base.isopen(mapping::Mapping) = mapping.handle.open
Base.size(mapping::Mapping) = mapping.layout.dims

@inline function address_of(mapping::Mapping{T}, indices::Dims) where {T}
    isopen(mapping) ||
        refuse(:GSH_INVALID_HANDLE, "the Mapping is closed; copy what is needed before it ends")
    return Ptr{T}(mapping.address) + sum((indices .- 1) .* mapping.layout.strides; init=0)
end

@inline function Base.getindex(mapping::Mapping{T,N}, indices::Vararg{Int,N}) where {T,N}
    @boundscheck checkbounds(mapping, indices...)
    return GC.@preserve mapping unsafe_load(address_of(mapping, indices))
end

@inline function Base.setindex!(mapping::Mapping{T,N}, value, indices::Vararg{Int,N}) where {T,N}
    @boundscheck checkbounds(mapping, indices...)
    mapping.writable || refuse(:GSH_READ_ONLY, "the Mapping has access=:read; ask for :read_write")
    GC.@preserve mapping unsafe_store!(address_of(mapping, indices), value)
    return mapping
end
