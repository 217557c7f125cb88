# Communicators, and the calls that all their ranks make together.

"What a Communicator shares with the objects that are spread over it. The last releases `handle`."
mutable struct Ranks
    const functions::NamedTuple
    const rank::Int
    const size::Int
    handle::gsh_communicator
    @atomic users::Int
    @atomic caller::Union{Nothing,Task}
end

"""
    Communicator(comm::MPI.Comm; device_pointers=false)
    Communicator(rank, size; sum!, send, receive, wait, device_pointers=false)

How the processes of a job reach each other, for the keyword `comm`. All of them make it together.
With `device_pointers`, a message may be in a GPU's memory.

The first form needs MPI.jl. In the second, ranks count from 0. `sum!(values)` replaces each Float64
with its sum over the ranks. `send(rank, pointer, nbytes)` and `receive`, likewise, start a message,
and `wait()` finishes all that have started. One that throws must have done nothing, and is called
once more, so that the other ranks can be told. No finalizer ever calls them.
"""
struct Communicator
    handle::Handle
    ranks::Ranks
end

status_of(::InterruptException) = GSH_INTERRUPTED
status_of(::OutOfMemoryError) = GSH_OUT_OF_MEMORY
status_of(e::GPUShimError) = getfield(Raw, e.status)::Int32
status_of(::Any) = GSH_BACKEND_ERROR

# C's frames cannot be unwound. `failure` throws what is kept here.
function run_function(f, context::Ptr{Cvoid})::Int32
    try
        f((unsafe_pointer_to_objref(context)::Ranks).functions)
        return GSH_OK
    catch thrown
        task_local_storage(:gpushim_thrown, thrown)
        return status_of(thrown)
    end
end

run_sum(context, values, n) = run_function(f -> f.sum!(unsafe_wrap(Array, values, n)), context)
run_send(context, rank, data, n) = run_function(f -> f.send(Int(rank), data, Int(n)), context)
run_receive(context, rank, data, n) = run_function(f -> f.receive(Int(rank), data, Int(n)), context)
run_wait(context) = run_function(f -> f.wait(), context)

"Runs `f` on this thread alone, as C needs, and lets Ctrl-C in only at `allow_interrupt`."
function undisturbed(f)
    task = current_task()
    sticky, task.sticky = task.sticky, true
    try
        return disable_sigint(f)
    finally
        task.sticky = sticky
    end
end

allow_interrupt(::Nothing) = nothing
allow_interrupt(::Ranks) = reenable_sigint(GC.safepoint)

function Communicator(rank::Integer, size::Integer; sum!, send, receive, wait,
                      device_pointers::Bool=false)
    ranks = Ranks((; sum!, send, receive, wait), rank, size, gsh_communicator(0), 1, nothing)
    desc = gsh_communicator_desc(;
        sum=@cfunction(run_sum, Int32, (Ptr{Cvoid}, Ptr{Float64}, Int32)),
        send=@cfunction(run_send, Int32, (Ptr{Cvoid}, Int32, Ptr{UInt8}, Int32)),
        receive=@cfunction(run_receive, Int32, (Ptr{Cvoid}, Int32, Ptr{UInt8}, Int32)),
        wait=@cfunction(run_wait, Int32, (Ptr{Cvoid},)), context=pointer_from_objref(ranks),
        rank, size, flags=device_pointers ? GSH_COMMUNICATOR_DEVICE_POINTERS : 0)
    return undisturbed() do
        ranks.handle = read_out(gsh_communicator, gsh_communicator_create, Kept(desc, ranks))
        closed = Threads.Atomic{Bool}(false)
        Communicator(Handle(ranks.handle, _ -> Threads.atomic_xchg!(closed, true) || drop(ranks)),
                     ranks)
    end
end

drop(ranks::Ranks) = (@atomic ranks.users -= 1) == 0 && gsh_communicator_release(ranks.handle)

Base.close(comm::Communicator) = close(comm.handle)
Base.isopen(comm::Communicator) = comm.handle.open
Base.deepcopy_internal(ranks::Ranks, ::IdDict) = ranks
Base.show(io::IO, comm::Communicator) =
    print(io, "Communicator(rank ", comm.ranks.rank, " of ", comm.ranks.size,
          isopen(comm) ? ")" : ", closed)")

"Takes the keyword `comm`. The extension adds a method for MPI.jl's."
as_ranks(comm::Union{Nothing,Ranks}) = comm
as_ranks(comm::Communicator) =
    isopen(comm) ? comm.ranks : refuse(:GSH_INVALID_HANDLE, "comm has been closed")
as_ranks(comm) = refuse(:GSH_TYPE_MISMATCH,
                        "comm is a $(typeof(comm)), but must be a Communicator or an MPI.Comm")

ranks_of(object::Resource) = hasproperty(object, :ranks) ? object.ranks : nothing
ranks_of(::Any) = nothing

raw_ranks(ranks::Ranks) = ranks.handle
raw_ranks(::Nothing) = gsh_communicator(0)

"As `create`, for an object that may be spread over `ranks`."
create_over(::Nothing, arguments...) = create(arguments...)

function create_over(ranks::Ranks, ::Type{H}, release, arguments...) where {H}
    handle = create(H, raw -> release(raw) == GSH_OK && drop(ranks), arguments...)
    @atomic ranks.users += 1
    return handle
end

"""
Runs the whole of a collective call. If `f` throws on one rank, all throw: that one its own
exception, and the others a GPUShimError that names it. An InterruptException is one on all.
"""
together(f, ::Nothing) = f()

function together(f, ranks::Ranks)
    caller, claimed = @atomicreplace ranks.caller nothing => current_task()
    caller === current_task() && return f()
    claimed ||
        refuse(:GSH_INVALID_ARGUMENT, "another task is using this communicator; give each its own")
    try
        return undisturbed(() -> agree(f, ranks))
    finally
        @atomic ranks.caller = nothing
    end
end

function agree(f, ranks::Ranks, may_collect::Bool=true)
    call(gsh_communicator_begin, ranks.handle)
    result, thrown = nothing, nothing
    try
        result = f()
        allow_interrupt(ranks)
    catch e
        thrown = e
    end
    # How a solve ended is the same on all ranks already.
    own = thrown isa Union{Nothing,SolveError} ? GSH_OK : status_of(thrown)
    status = gsh_communicator_end(ranks.handle, own, own == GSH_OK ? "" : describe_thrown(thrown))
    status == GSH_OK && return isnothing(thrown) ? result : throw(thrown)
    told = failure(status)
    if status == GSH_OUT_OF_MEMORY && may_collect
        GC.gc()
        return agree(f, ranks, false)
    end
    status == GSH_INTERRUPTED && throw(InterruptException())
    throw(thrown isa Union{Nothing,GPUShimError} ? told : thrown)
end

# It must not throw, or the other ranks would never be told.
function describe_thrown(thrown)
    try
        text = thrown isa GPUShimError ? thrown.message : sprint(showerror, thrown)
        return replace(text, '\0' => ' ')
    catch
        return string(nameof(typeof(thrown)))
    end
end
