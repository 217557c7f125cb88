# Element types and strided layouts, and the one place where axes are reversed for C.

const DTYPES = IdDict{Type,Int32}(
    Bool => GSH_BOOL,
    Int8 => GSH_INT8, Int16 => GSH_INT16, Int32 => GSH_INT32, Int64 => GSH_INT64,
    UInt8 => GSH_UINT8, UInt16 => GSH_UINT16, UInt32 => GSH_UINT32, UInt64 => GSH_UINT64,
    Float16 => GSH_FLOAT16, Float32 => GSH_FLOAT32, Float64 => GSH_FLOAT64,
    ComplexF32 => GSH_COMPLEX64, ComplexF64 => GSH_COMPLEX128,
)
const ELEMENT_TYPES = Dict{Int32,Type}(code => T for (T, code) in DTYPES)

function dtype_code(@nospecialize(T::Type))
    haskey(DTYPES, T) && return DTYPES[T]
    refuse(:GSH_TYPE_MISMATCH, "the elements are $T; convert them to Bool, an integer of up to " *
                               "64 bits, Float16, Float32, Float64, ComplexF32 or ComplexF64")
end

"Where an array's elements lie. Axes are in Julia's order; `strides` and `offset` count bytes."
struct Layout{N}
    dims::Dims{N}
    strides::Dims{N}
    offset::Int
end

dense_layout(dims::Dims{N}, item::Int, offset::Int=0) where {N} =
    Layout{N}(dims, ntuple(axis -> item * prod(i -> dims[i], 1:axis-1; init=1), Val(N)), offset)

function is_dense(layout::Layout, item::Int)
    0 in layout.dims && return true
    for (extent, stride) in zip(layout.dims, layout.strides)
        extent == 1 || stride == item || return false
        item *= extent
    end
    return true
end

"Applies integers and ranges, which are within bounds. Axes past the last have one element."
function sliced(layout::Layout{N}, indices::Tuple) where {N}
    steps = ntuple(axis -> axis <= N ? layout.strides[axis] : 0, Val(length(indices)))
    ranges = filter(pair -> pair[1] isa AbstractRange, map(tuple, indices, steps))
    dims = map(pair -> Int(length(pair[1])), ranges)
    strides = map(pair -> Int(step(pair[1])) * pair[2], ranges)
    shifts = map((index, stride) -> (Int(first(index)) - 1) * stride, indices, steps)
    return Layout(dims, strides, layout.offset + (0 in dims ? 0 : sum(shifts; init=0)))
end

permuted(layout::Layout{N}, order) where {N} =
    Layout(ntuple(i -> layout.dims[order[i]], Val(N)),
           ntuple(i -> layout.strides[order[i]], Val(N)), layout.offset)

transposed(layout::Layout{1}) = Layout((1, layout.dims[1]), (0, layout.strides[1]), layout.offset)
transposed(layout::Layout{2}) = permuted(layout, (2, 1))

function c_axes(values::Tuple)
    length(values) <= GSH_MAX_NDIM ||
        refuse(:GSH_INVALID_ARGUMENT,
               "the array has $(length(values)) axes, but the most is $GSH_MAX_NDIM")
    return padded(Int64, reverse(values), Val(Int(GSH_MAX_NDIM)))
end

julia_axes(values::Tuple, ndim::Integer) = ntuple(axis -> Int(values[ndim+1-axis]), ndim)

function c_view(T::Type, layout::Layout{N}; buffer=gsh_buffer(0), host=C_NULL,
                readonly=false) where {N}
    flags = GSH_VIEW_STRIDED | (readonly ? GSH_VIEW_READ_ONLY : Int32(0))
    return gsh_view(; buffer, host, layout.offset, dtype=dtype_code(T), ndim=N, flags,
                    shape=c_axes(layout.dims), strides=c_axes(layout.strides))
end

function layout_of(view::gsh_view)
    dims = julia_axes(view.shape, view.ndim)
    view.flags & GSH_VIEW_STRIDED == 0 &&
        return dense_layout(dims, sizeof(ELEMENT_TYPES[view.dtype]), view.offset)
    return Layout(dims, julia_axes(view.strides, view.ndim), view.offset)
end

as_dims(dims::Integer...) = map(Int, dims)
as_dims(dims::Union{Tuple,AbstractVector}) = as_dims(dims...)

size_text(::Dims{0}) = "0-dimensional"
size_text(dims::Dims{1}) = "$(dims[1])-element"
size_text(dims::Dims) = join(dims, "×")
