# Views of a Buffer, and Julia's indexing syntax.

Base.firstindex(::Buffer, ::Integer=1) = 1
Base.first(buffer::Buffer) = buffer[1]
Base.lastindex(buffer::Buffer) = length(buffer)
Base.lastindex(buffer::Buffer, axis::Integer) = size(buffer, axis)

function select(buffer::Buffer, given::Tuple)
    flat = flatten(given...)
    linear = length(flat) == 1 && ndims(buffer) != 1
    dims = linear ? (length(buffer),) : size(buffer)
    indices = ntuple(axis -> as_index(flat[axis], get(dims, axis, 1)), Val(length(flat)))
    checkbounds(Bool, CartesianIndices(dims), indices...) || throw(BoundsError(buffer, given))
    linear || return sliced(buffer.layout, indices)
    indices[1] isa Integer &&
        return sliced(buffer.layout, Tuple(CartesianIndices(size(buffer))[indices[1]]))
    return sliced(reshaped(buffer, dims), indices)
end

flatten() = ()
flatten(index, rest...) = (index, flatten(rest...)...)
flatten(index::CartesianIndex, rest...) = (Tuple(index)..., flatten(rest...)...)

as_index(::Colon, extent) = 1:extent
function as_index(index, extent)
    index isa StridedIndex && eltype(index) !== Bool && return index
    refuse(:GSH_INVALID_ARGUMENT, "a Buffer's indices are integers, ranges and colons, not " *
                                  "$(typeof(index)); index Array(buffer) instead")
end

function reshaped(buffer::Buffer, dims::Dims, T::Type=eltype(buffer))
    is_dense(buffer) ||
        refuse(:GSH_SHAPE_MISMATCH,
               "$buffer has strides $(strides(buffer)), so it is not dense; copy it first")
    if count_bytes(T, dims) != sizeof(buffer)
        refuse(:GSH_SHAPE_MISMATCH,
               "$buffer has $(sizeof(buffer)) bytes, which is not $T of size $dims")
    end
    return dense_layout(dims, sizeof(T), buffer.layout.offset)
end

Base.view(buffer::Buffer, indices...) = share(buffer, select(buffer, indices))
Base.vec(buffer::Buffer) = ndims(buffer) == 1 ? view(buffer, :) : reshape(buffer, :)
Base.transpose(buffer::Union{Buffer{<:Any,1},Buffer{<:Any,2}}) =
    share(buffer, transposed(buffer.layout))
Base.adjoint(buffer::Buffer{<:Real}) = transpose(buffer)

Base.reshape(buffer::Buffer, dims::Union{Integer,Colon}...) = reshape(buffer, dims)
function Base.reshape(buffer::Buffer, dims::Tuple)
    count(extent -> extent isa Colon, dims) <= 1 ||
        refuse(:GSH_INVALID_ARGUMENT, "only one extent may be a colon")
    rest = length(buffer) ÷ max(1, prod(extent -> extent isa Colon ? 1 : Int(extent), dims; init=1))
    return share(buffer,
                 reshaped(buffer, map(extent -> extent isa Colon ? rest : Int(extent), dims)))
end

function Base.reinterpret(T::Type, buffer::Buffer{S}) where {S}
    dtype_code(T)
    sizeof(T) == sizeof(S) && return share(buffer, buffer.layout, T)
    dims = (size(buffer, 1) * sizeof(S) ÷ sizeof(T), size(buffer)[2:end]...)
    return share(buffer, reshaped(buffer, dims, T), T)
end

function Base.PermutedDimsArray(buffer::Buffer, order)
    length(order) == ndims(buffer) && isperm(order) ||
        refuse(:GSH_INVALID_ARGUMENT, "$order is no permutation of the axes of $buffer")
    return share(buffer, permuted(buffer.layout, order))
end

Base.permutedims(buffer::Buffer, order) = closing(copy, PermutedDimsArray(buffer, order))
Base.permutedims(buffer::Buffer) = closing(copy, transpose(buffer))

# As with an Array, ranges give a copy, and integers an element.
Base.getindex(buffer::Buffer, indices...) =
    closing(part -> ndims(part) == 0 ? Array(part)[] : copy(part), view(buffer, indices...))

function Base.setindex!(buffer::Buffer, value, indices...)
    closing(part -> store!(part, value), view(buffer, indices...))
    return buffer
end

store!(target::Buffer, source::Data) = copyto!(target, source)
store!(target::Buffer, value) = fill!(target, value)

# Without these, `buffer[1:2] .= 0` would write to a copy, and `@views` would make one.
# Nobody could close the first one's handle, so it borrows the Buffer's.
function Base.dotview(buffer::Buffer{T}, indices...) where {T}
    layout = select(buffer, indices)
    borrowed = Handle(buffer.handle.id, Returns(buffer.handle), buffer.handle.open)
    return Buffer{T,length(layout.dims)}(borrowed, buffer.device, layout, buffer.readonly)
end
Base.maybeview(buffer::Buffer, indices...) = view(buffer, indices...)
Base.maybeview(buffer::Buffer, indices::Union{Integer,CartesianIndex}...) = buffer[indices...]

Base.iterate(buffer::Buffer) = refuse(:GSH_NOT_SUPPORTED,
    "Julia code cannot run over the elements of $buffer; use a dotted expression, Array(buffer), " *
    "a Mapping or a kernel")
