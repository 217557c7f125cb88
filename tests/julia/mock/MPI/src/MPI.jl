"Stands in for MPI.jl, with the few of its calls that the tests reach, over Open MPI's library."
module MPI

const LIBRARY = "libmpi.so.40"
const Pointer = Ptr{Cvoid}

mutable struct Comm
    val::Pointer
end

mutable struct Request
    val::Pointer
end

struct Buffer
    data::Ptr{UInt8}
    count::Cint
    datatype::Symbol
end

const COMM_NULL, COMM_WORLD = Comm(C_NULL), Comm(C_NULL)
const BYTE, ERRORS_RETURN = :ompi_mpi_byte, :ompi_mpi_errors_return
const LIVE_DUPLICATES = Ref(0)

symbol(name) = Libc.Libdl.dlsym(Libc.Libdl.dlopen(LIBRARY, Libc.Libdl.RTLD_GLOBAL), name)

function __init__()
    COMM_NULL.val, COMM_WORLD.val = symbol(:ompi_mpi_comm_null), symbol(:ompi_mpi_comm_world)
end

Comm() = Comm(COMM_NULL.val)
Request() = Request(C_NULL)
Base.:(==)(a::Comm, b::Comm) = a.val == b.val

word(value::Union{Integer,Ptr}) = UInt(value)
word(name::Symbol) = UInt(symbol(name))
word(comm::Comm) = UInt(comm.val)
word(out::Union{Base.RefValue,Request}) = UInt(pointer_from_objref(out))

# Every argument is an integer or a pointer, which are passed alike, and extra ones are ignored.
function mpi(name, arguments...)
    w = [map(word, arguments)..., zeros(UInt, 7)...]
    error = GC.@preserve arguments ccall(
        symbol(name), Cint, (UInt, UInt, UInt, UInt, UInt, UInt, UInt),
        w[1], w[2], w[3], w[4], w[5], w[6], w[7])
    error == 0 || throw(ErrorException("$name failed with $error"))
    return nothing
end

ask(name, arguments...) = (out = Ref{Cint}(0); mpi(name, arguments..., out); Int(out[]))

Init() = mpi(:MPI_Init, 0, 0)
Finalize() = mpi(:MPI_Finalize)
Initialized() = ask(:MPI_Initialized) != 0
Finalized() = ask(:MPI_Finalized) != 0
Comm_rank(comm::Comm) = ask(:MPI_Comm_rank, comm)
Comm_size(comm::Comm) = ask(:MPI_Comm_size, comm)
set_errorhandler!(comm::Comm, handler) = mpi(:MPI_Comm_set_errhandler, comm, handler)
free(comm::Comm) = (LIVE_DUPLICATES[] -= 1; mpi(:MPI_Comm_free, pointer_from_objref(comm)))
Allreduce!(values::Vector{Float64}, ::typeof(+), comm::Comm) = GC.@preserve values mpi(
    :MPI_Allreduce, 1, pointer(values), length(values), :ompi_mpi_double, :ompi_mpi_op_sum, comm)
Isend(b::Buffer, dest::Integer, tag::Integer, comm::Comm, request::Request) =
    mpi(:MPI_Isend, b.data, b.count, b.datatype, dest, tag, comm, request)
Irecv!(b::Buffer, source::Integer, tag::Integer, comm::Comm, request::Request) =
    mpi(:MPI_Irecv, b.data, b.count, b.datatype, source, tag, comm, request)
Wait(request::Request) = mpi(:MPI_Wait, request, 0)

module API
using ..MPI: LIVE_DUPLICATES, mpi
MPI_Comm_test_inter(comm, flag) = mpi(:MPI_Comm_test_inter, comm, flag)
MPI_Comm_dup(comm, new) =
    (LIVE_DUPLICATES[] += 1; mpi(:MPI_Comm_dup, comm, pointer_from_objref(new)))
end

end
