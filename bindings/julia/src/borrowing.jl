# Buffers over memory that gpushim did not allocate.

"Keeps `owner` from the collector until C has finished with its memory."
mutable struct Loan
    @atomic owner::Any
end

const LOANS = Loan[]
const LOANS_LOCK = ReentrantLock()

# C calls this on any thread, and inside finalizers, so it takes no lock. The next loan sweeps up.
function end_loan(context::Ptr{Cvoid})
    loan = unsafe_pointer_to_objref(context)::Loan
    @atomic loan.owner = nothing
    return nothing
end

function borrow(f, queue::Stream, view::Kept{gsh_view})
    loan = Loan(view)
    @lock LOANS_LOCK push!(filter!(old -> !isnothing(@atomic old.owner), LOANS), loan)
    desc = gsh_import_desc(deleter=@cfunction(end_loan, Cvoid, (Ptr{Cvoid},)),
                           context=pointer_from_objref(loan))
    shared = try
        read_out(gsh_view, f, queue, view, Ref(desc))
    catch e
        e isa GPUShimError && end_loan(desc.context)
        rethrow()
    end
    return adopt(shared, queue.device)
end

"""
    register(array; device, stream)

Gives a Buffer over a strided array's own memory, which a GPU page-locks. The array is kept alive
for as long as it is needed, and must not be resized. `close`, or the end of a `do` block, waits for
the work on it.
"""
function register(a::AbstractArray; device=nothing, stream=nothing)
    dtype_code(eltype(a))
    isnothing(locate(a)) &&
        refuse(:GSH_INVALID_ARGUMENT, "a $(typeof(a)) has no strided memory to share; upload it")
    return borrow(gsh_view_register, queue_for(stream, device), host_view(a))
end

function Base.close(buffer::Buffer)
    closing(buffer.handle) do _
        try
            info(buffer).memory == GSH_MEMORY_REGISTERED && wait_until_done(buffer)
        catch e
            # It is closed already, or the GPU is out of this process's reach.
            e isa GPUShimError && e.status in (:GSH_INVALID_HANDLE, :GSH_FORKED, :GSH_EXITING) ||
                rethrow()
        end
    end
    return nothing
end

"""
    unsafe_wrap(Buffer, pointer::Ptr{T}, dims; strides, readonly=false, owner, device, stream)

Gives a Buffer over another library's device memory, whose data is ready in the order of `stream`.
`strides` count elements. `owner` is kept alive for as long as the memory is needed.
"""
function Base.unsafe_wrap(::Type{Buffer}, address::Ptr{T}, extents;
                          strides=nothing, readonly::Bool=false, owner=nothing, device=nothing,
                          stream=nothing) where {T}
    dims = as_dims(extents)
    steps = isnothing(strides) ? dense_layout(dims, 1).strides : as_dims(strides)
    length(steps) == length(dims) ||
        refuse(:GSH_SHAPE_MISMATCH, "the size is $dims, but the strides are $steps")
    view = c_view(T, Layout(dims, steps .* sizeof(T), 0); host=address, readonly)
    return borrow(gsh_view_import, queue_for(stream, device), Kept(view, owner))
end
