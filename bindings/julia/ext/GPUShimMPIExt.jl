module GPUShimMPIExt

using GPUShim: GPUShim, Communicator, refuse
import MPI

# A finalizer may run on any thread and inside any call, where MPI must not be entered. So each
# duplicate has none, and is freed when another is made after its last user has gone.
const DUPLICATES = Pair{WeakRef,MPI.Comm}[]

# Objects that are used together must share a Communicator, so each MPI.Comm keeps its own.
const SHARED = Pair{WeakRef,Communicator}[]
const LOCK = ReentrantLock()

function check_usable(comm::MPI.Comm)
    MPI.Initialized() ||
        refuse(:GSH_INVALID_ARGUMENT, "MPI has not been initialized; call MPI.Init() first")
    MPI.Finalized() && refuse(:GSH_INVALID_ARGUMENT, "MPI has been finalized")
    comm == MPI.COMM_NULL && refuse(:GSH_INVALID_ARGUMENT, "the MPI communicator is MPI.COMM_NULL")
    inter = Ref{Cint}(0)
    MPI.API.MPI_Comm_test_inter(comm, inter)
    inter[] == 0 || refuse(:GSH_INVALID_ARGUMENT,
                           "the MPI communicator is an intercommunicator; merge its groups first")
end

function free_unused()
    filter!(((owner, _),) -> !isnothing(owner.value), SHARED)
    filter!(DUPLICATES) do (ranks, duplicate)
        used = !isnothing(ranks.value) && (@atomic ranks.value.users) > 0
        used || MPI.free(duplicate)
        used
    end
end

function GPUShim.Communicator(comm::MPI.Comm; device_pointers::Bool=false)
    check_usable(comm)
    @lock LOCK free_unused()
    duplicate = MPI.Comm()
    MPI.API.MPI_Comm_dup(comm, duplicate)
    MPI.set_errorhandler!(duplicate, MPI.ERRORS_RETURN)
    size = MPI.Comm_size(duplicate)
    requests, started = [MPI.Request() for _ in 1:2size], Ref(0)
    function start(f, rank, data, nbytes)
        f(MPI.Buffer(data, nbytes, MPI.BYTE), rank, 0, duplicate, requests[started[] + 1])
        started[] += 1
    end
    function wait()
        while started[] > 0
            MPI.Wait(requests[started[]])
            started[] -= 1
        end
    end
    user = WeakRef()
    try
        made = Communicator(MPI.Comm_rank(duplicate), size; device_pointers, wait,
                            (sum!)=values -> MPI.Allreduce!(values, +, duplicate),
                            send=(message...) -> start(MPI.Isend, message...),
                            receive=(message...) -> start(MPI.Irecv!, message...))
        user = WeakRef(made.ranks)
        return made
    finally
        @lock LOCK push!(DUPLICATES, user => duplicate)
    end
end

function GPUShim.as_ranks(comm::MPI.Comm)
    check_usable(comm)
    @lock LOCK for (owner, shared) in SHARED
        owner.value === comm && return shared.ranks
    end
    made = Communicator(comm)
    @lock LOCK push!(SHARED, WeakRef(comm) => made)
    return made.ranks
end

end
