# Operators: a preconditioner on its own, or a function, which solvers apply to vectors.

const PRECONDITIONER = Choices("preconditioner", "GSH_PRECONDITIONER_")

"""
    Operator(f, n, T=Float64; device)

A linear map of `n` rows. `f(x, y)` writes its product with `x` to `y`. Both are new Buffers, and
`y` holds zeros. It runs in the task that solves, and what it throws comes out of `solve`.

A solver takes an Operator as its `preconditioner` or in place of its matrix, and `*` and `mul!`
apply one. Any number of solvers and tasks may share it.
"""
struct Operator{T} <: Resource
    handle::Handle
    device::Device
    rows::Int
    callback::Any  # C only borrows it
    ranks::Union{Nothing,Ranks}
end

mutable struct Callback
    const f::Any
    const device::Device
end

function own_vector(view::gsh_view, dev::Device)
    T, rows = ELEMENT_TYPES[view.dtype], Int(view.shape[1])
    handle = create(gsh_buffer, gsh_buffer_release, gsh_buffer_slice, view.buffer, 0,
                    rows * sizeof(T))
    return Buffer{T,1}(handle, dev, dense_layout((rows,), sizeof(T)), false)
end

# C's frames cannot be unwound, nor moved to another thread. `failure` throws what is kept here.
function run_callback(context::Ptr{Cvoid}, x::Ptr{gsh_view}, y::Ptr{gsh_view})::Int32
    task = current_task()
    sticky, task.sticky = task.sticky, true
    try
        callback = unsafe_pointer_to_objref(context)::Callback
        callback.f(map(view -> own_vector(unsafe_load(view), callback.device), (x, y))...)
        return GSH_OK
    catch thrown
        task_local_storage(:gpushim_thrown, thrown)
        return thrown isa InterruptException ? GSH_INTERRUPTED : GSH_BACKEND_ERROR
    finally
        task.sticky = sticky
    end
end

function Operator(f, n::Integer, T::Type=Float64; device=nothing)
    callback = Callback(f, queue_for(nothing, device).device)
    address = @cfunction(run_callback, Int32, (Ptr{Cvoid}, Ptr{gsh_view}, Ptr{gsh_view}))
    desc = gsh_operator_desc(; function_=address, context=pointer_from_objref(callback), rows=n,
                             dtype=dtype_code(T), base=1)
    handle = create(gsh_operator, gsh_operator_release, gsh_operator_create, callback.device,
                    Ref(desc))
    return Operator{T}(handle, callback.device, n, callback, nothing)
end

"Gives the two fields of a descriptor, and what they point to."
function describe_system(block_size, near_null)
    # C would read it as the default.
    block_size == 0 && refuse(:GSH_INVALID_ARGUMENT, "block_size is 0, but must be at least 1")
    view = isnothing(near_null) ? nothing :
           input(near_null, eltype(near_null) === Float32 ? Float32 : Float64)
    address = isnothing(view) ? C_NULL : pointer_from_objref(view.value)
    return (; block_size=something(block_size, 0), near_null=address), view
end

"""
    Preconditioner(A, kind=:amg; block_size, near_null, comm, label, device, stream)

Sets up `:amg`, `:ainv` or `:jacobi` on its own, as an `Operator`. For a system of equations,
`block_size` counts the unknowns of one node, and the columns of `near_null` are vectors such as
`rigid_body_modes` gives.
"""
Preconditioner(A::CSRMatrix, kind=:amg; options...) =
    together(() -> new_preconditioner(A, kind; options...), A.ranks)

function new_preconditioner(A::CSRMatrix{T}, kind; block_size=nothing, near_null=nothing,
                            label=nothing, device=nothing, stream=nothing) where {T}
    system, kept = describe_system(block_size, near_null)
    desc = labelled(gsh_preconditioner_desc, label, kept; kind=code_of(PRECONDITIONER, kind),
                    system...)
    handle = create_over(A.ranks, gsh_operator, gsh_operator_release, gsh_preconditioner_create,
                         queue_for(stream, device, A), A, desc)
    return Operator{T}(handle, A.device, size(A, 1), nothing, A.ranks)
end

Preconditioner(A::AbstractMatrix, kind=:amg; comm=nothing, label=nothing, device=nothing,
               stream=nothing, system...) = together(as_ranks(comm)) do
    CSRMatrix(matrix -> Preconditioner(matrix, kind; label, stream, system...), A;
              comm, label, device, stream)
end

Base.eltype(::Type{Operator{T}}) where {T} = T
Base.size(op::Operator) = (op.rows, op.rows)
Base.size(op::Operator, axis::Integer) = axis <= 2 ? op.rows : 1
details(op::Operator) = ("$(size_text(size(op))) $(eltype(op))",)

LinearAlgebra.mul!(y::Data, op::Operator{T}, x::Data; stream=nothing) where {T} =
    GC.@preserve op together(op.ranks) do
        run_into(y, gsh_operator_apply, queue_for(stream, nothing, op, x, y), op, input(x, T))
    end

Base.:*(op::Operator, x::Data) = together(op.ranks) do
    new_result(y -> LinearAlgebra.mul!(y, op, x), eltype(op), (op.rows,),
               queue_for(nothing, nothing, op, x), x)
end

"""
    rigid_body_modes(coordinates; device, stream)

Gives elasticity's `near_null` from a matrix with a column of 2 or 3 coordinates for each node. Its
3 or 6 columns are the shifts and the rotations. Each node's unknowns are together.
"""
function rigid_body_modes(coordinates::Data; device=nothing, stream=nothing)
    queue = queue_for(stream, device, coordinates)
    # C refuses any other size.
    dims = (length(coordinates), size(coordinates, 1) == 2 ? 3 : 6)
    return new_result(Float64, dims, queue, coordinates) do modes
        run_into(modes, gsh_nodes_get_rigid_modes, queue, input(coordinates, Float64))
    end
end
