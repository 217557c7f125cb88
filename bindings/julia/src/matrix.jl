# Sparse matrices. Julia stores them by columns, and the library by rows.

const ENTRY_ORDER = Choices("order", "GSH_ENTRY_ORDER_")

"""
    CSRMatrix(A; comm, label, device, stream)
    CSRMatrix{T}(A; ...)
    CSRMatrix(m, n, rowptr, colval, nzval; base=1, ...)

A checked, unchanging copy of a real matrix on a device, in compressed rows of `Float32` or
`Float64`. `A` is a `SparseMatrixCSC` or any other matrix. The last form takes the rows as they are,
from arrays or Buffers. With `comm`, it has this rank's rows, and all the columns.
"""
struct CSRMatrix{T} <: Resource
    handle::Handle
    device::Device
    dims::Dims{2}
    given_by_rows::Bool
    ranks::Union{Nothing,Ranks}
end

function value_type(data::Data)
    eltype(data) <: Complex &&
        refuse(:GSH_TYPE_MISMATCH, "the matrix is $(eltype(data)), but must be real")
    return eltype(data) in (Float16, Float32) ? Float32 : Float64
end

index_input(indices::Data) = input(indices, eltype(indices) === Int32 ? Int32 : Int64)

function new_matrix(T::Type, queue::Stream, dims::Dims{2}, offsets, indices, values, base,
                    given_by_rows, label, ranks)
    handle = create_over(ranks, gsh_csr, gsh_csr_release, gsh_csr_create, queue, dims...,
                         index_input(offsets), index_input(indices), input(values, T),
                         labelled(gsh_csr_desc, label; base, communicator=raw_ranks(ranks)))
    return CSRMatrix{T}(handle, queue.device, dims, given_by_rows, ranks)
end

function CSRMatrix(m::Integer, n::Integer, rowptr::Data, colval::Data, nzval::Data;
                   base::Integer=1, comm=nothing, label=nothing, device=nothing, stream=nothing)
    ranks = as_ranks(comm)
    return together(ranks) do
        queue = queue_for(stream, device, rowptr, colval, nzval)
        new_matrix(value_type(nzval), queue, as_dims(m, n), rowptr, colval, nzval, base, true,
                   label, ranks)
    end
end

CSRMatrix(A::AbstractMatrix; comm=nothing, options...) =
    together(() -> CSRMatrix{value_type(A)}(A; comm, options...), as_ranks(comm))

function CSRMatrix{T}(A::AbstractMatrix; comm=nothing, label=nothing, device=nothing,
                      stream=nothing) where {T}
    ranks = as_ranks(comm)
    return together(ranks) do
        value_type(A)
        rows = transposed(A)
        # The arrays may have room for more entries than there are.
        stored = 1:SparseArrays.nnz(rows)
        new_matrix(T, queue_for(stream, device), size(A), SparseArrays.getcolptr(rows),
                   view(SparseArrays.rowvals(rows), stored),
                   view(SparseArrays.nonzeros(rows), stored), 1, false, label, ranks)
    end
end

# The columns of the transpose are the rows.
transposed(A::AbstractMatrix) = permutedims(as_csc(A))
transposed(A::Union{Transpose,Adjoint}) = as_csc(parent(A))

as_csc(A::SparseMatrixCSC) = A
as_csc(A::AbstractMatrix) = SparseArrays.sparse(A)
as_csc(v::AbstractVector) = as_csc(reshape(v, :, 1))

"""
    with_values(A::CSRMatrix, nzval; order, stream)

Gives a matrix that shares the structure of `A`. `order` is `:given`, that of the `colval` from which
`A` was made, or `:stored`, by rows with ascending columns and none twice. It is needed only where the
values could be in either.
"""
with_values(A::CSRMatrix, nzval::Data; options...) =
    together(() -> matrix_like(A, nzval; options...), A.ranks)

function matrix_like(A::CSRMatrix{T}, nzval; order=nothing, stream=nothing) where {T}
    code = order === nothing ? 0 : code_of(ENTRY_ORDER, order)
    if !A.given_by_rows && code != GSH_ENTRY_ORDER_STORED
        refuse(:GSH_INVALID_ARGUMENT, "$A was made from a matrix stored by columns, " *
                                      "whose values have another order; make a new CSRMatrix, " *
                                      "or pass order=:stored for values by rows")
    end
    handle = create_over(A.ranks, gsh_csr, gsh_csr_release, gsh_csr_create_like_ordered,
                         queue_for(stream, nothing, A, nzval), A, input(nzval, T), code)
    return CSRMatrix{T}(handle, A.device, A.dims, A.given_by_rows, A.ranks)
end

Base.eltype(::Type{CSRMatrix{T}}) where {T} = T
Base.size(A::CSRMatrix) = A.dims
Base.size(A::CSRMatrix, axis::Integer) = axis > 2 ? 1 : A.dims[axis]
SparseArrays.nnz(A::CSRMatrix) = read_out(gsh_csr_info, gsh_csr_get_info, A).entries
details(A::CSRMatrix) = ("$(size_text(size(A))) $(eltype(A))",)

function SparseArrays.sparse(A::CSRMatrix)
    offsets, indices, values = map((GSH_CSR_OFFSETS, GSH_CSR_INDICES, GSH_CSR_VALUES)) do which
        closing(Array, adopt(read_out(gsh_view, gsh_csr_get_view, A, which), A.device))
    end
    return permutedims(SparseMatrixCSC(size(A, 2), size(A, 1), offsets .+ 1, indices .+ 1, values))
end

LinearAlgebra.mul!(y::Data, A::CSRMatrix, x::Data, alpha::Real=1, beta::Real=0; stream=nothing) =
    together(() -> multiply!(y, A, x, alpha, beta, stream), A.ranks)

function multiply!(y, A::CSRMatrix{T}, x, alpha, beta, stream) where {T}
    queue = queue_for(stream, nothing, A, x, y)
    # C reads y too, so a copy of it must start with its values.
    target = y isa Buffer ? y : readable(T, y)
    writing(view -> call(gsh_csr_multiply, queue, A, alpha, input(x, T), beta, view), target, queue)
    return target === y ? y : copyto!(y, target)
end

Base.:*(A::CSRMatrix, x::Data) = together(A.ranks) do
    new_result(y -> LinearAlgebra.mul!(y, A, x), eltype(A), (size(A, 1),),
               queue_for(nothing, nothing, A, x), x)
end
