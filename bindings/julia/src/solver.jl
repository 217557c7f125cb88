# Solvers of A x = b. A solve runs in short steps, between which other tasks and Ctrl-C get in.

const METHOD = Choices("method", "GSH_METHOD_")
const REUSE = Choices("reuse", "GSH_REUSE_")
const OUTCOME = Choices("outcome", "GSH_OUTCOME_")
const UNCONVERGED = (GSH_OUT_OF_ITERATIONS, GSH_BREAKDOWN, GSH_NOT_POSITIVE_DEFINITE, GSH_STAGNATED)

const AnyMatrix = Union{CSRMatrix,AbstractMatrix,Operator}

"""
How a solve ended. `converged` is true if `outcome` is `:converged` or `:rounding_floor`. The others
are `:out_of_iterations`, `:breakdown`, `:not_positive_definite`, `:stagnated` and `:incompatible`.
`method` is the one that ran last. `residual` is |b - A x| / |b|, worked out afresh from `x`.
`history[i + 1]` is that after i iterations, as the method estimated it.
"""
struct SolveResult{X}
    x::X
    converged::Bool
    outcome::Symbol
    iterations::Int
    residual::Float64
    history::Vector{Float64}
    method::Symbol
end

Base.show(io::IO, r::SolveResult) =
    print(io, "SolveResult(", r.outcome, " after ", r.iterations, " iterations, residual ",
          r.residual, ")")

"A solve ended without converging. `result` has its best iterate and its history."
struct SolveError <: Exception
    status::Symbol
    message::String
    result::SolveResult
end

Base.showerror(io::IO, e::SolveError) = print(io, "SolveError(", e.status, "): ", e.message)

"""
    Solver(A; method, preconditioner=:none, rtol, atol, maxiter, restart, monitor=false,
           options, block_size, near_null, comm, label, device, stream)

A method and its preconditioner, set up once for a square matrix. `method` is `:cg`, `:minres`,
`:bicgstab`, `:gmres` or `:fgmres`; by default it is chosen from the matrix. `preconditioner` may
also be `:jacobi`, `:ainv` or `:amg`.
`options` gives any setting in PETSc's words, such as `"-ksp_type cg -pc_type gamg"`.
`A` and `preconditioner` may each be an `Operator`. `block_size` and `near_null` are as for
`Preconditioner`. With `comm`, a host matrix or an `Operator` has this rank's rows.
"""
struct Solver{T} <: Resource
    handle::Handle
    device::Device
    rows::Int
    monitor::Bool
    label::Union{Nothing,String}
    lock::ReentrantLock  # a solve is several calls, and another task's must not come between them
    callbacks::Any       # of its Operators, which C only borrows
    ranks::Union{Nothing,Ranks}
end

function describe_stopping(; rtol=nothing, atol=nothing, maxiter=nothing)
    given = GSH_GIVEN_RTOL * !isnothing(rtol) | GSH_GIVEN_ATOL * !isnothing(atol) |
            GSH_GIVEN_MAX_ITERATIONS * !isnothing(maxiter)
    return Ref(gsh_stopping_desc(; rtol=something(rtol, 0), atol=something(atol, 0),
                                 max_iterations=something(maxiter, 0), given))
end

code_or_default(choices::Choices, given) = isnothing(given) ? 0 : code_of(choices, given)

ranks_of_system(A; comm=nothing, preconditioner=nothing, _...) =
    something(ranks_of(A), as_ranks(comm), ranks_of(preconditioner), Some(nothing))

Solver(A::AbstractMatrix; comm=nothing, label=nothing, device=nothing, stream=nothing,
       settings...) = together(as_ranks(comm)) do
    CSRMatrix(matrix -> Solver(matrix; label, stream, settings...), A; comm, label, device, stream)
end

function Solver(A::Union{CSRMatrix,Operator}; settings...)
    ranks = ranks_of_system(A; settings...)
    return together(() -> new_solver(A, ranks; settings...), ranks)
end

function new_solver(A::Union{CSRMatrix{T},Operator{T}}, ranks; method=nothing,
                    preconditioner=nothing, restart=nothing, monitor::Bool=false, options=nothing,
                    block_size=nothing, near_null=nothing, comm=nothing, label=nothing,
                    device=nothing, stream=nothing, limits...) where {T}
    # C would read it as the default.
    restart == 0 && refuse(:GSH_INVALID_ARGUMENT, "restart is 0, but must be at least 1")
    stopping, text = describe_stopping(; limits...), as_text(options, "options")
    system, kept = describe_system(block_size, near_null)
    choice = preconditioner isa Operator ?
             (; preconditioner_operator=gsh_operator(preconditioner.handle.id)) :
             (; preconditioner=code_or_default(PRECONDITIONER, preconditioner))
    desc = labelled(gsh_solver_desc, label, (stopping, text, kept, preconditioner);
                    stopping=pointer_from_objref(stopping), options=address_of(text),
                    method=code_or_default(METHOD, method), restart=something(restart, 0),
                    monitor, communicator=raw_ranks(as_ranks(comm)), choice..., system...)
    handle = create_over(ranks, gsh_solver, gsh_solver_release,
                         A isa Operator ? gsh_solver_create_matrix_free : gsh_solver_create,
                         queue_for(stream, device, A), A, desc)
    found = read_out(gsh_solver_info, gsh_solver_get_info, gsh_solver(handle.id))
    return Solver{T}(handle, A.device, found.rows, found.monitor != 0, as_text(label, "label"),
                     ReentrantLock(),
                     [each.callback for each in (A, preconditioner) if each isa Operator], ranks)
end

Base.eltype(::Type{Solver{T}}) where {T} = T
Base.size(solver::Solver) = (solver.rows, solver.rows)

function details(solver::Solver)
    outline = "$(size_text(size(solver))) $(eltype(solver))"
    isopen(solver) || return (outline,)
    found = read_out(gsh_solver_info, gsh_solver_get_info, solver)
    return (outline, "$(name_of(METHOD, found.method)) with " *
                     "$(name_of(PRECONDITIONER, found.preconditioner))")
end

"""
    update!(solver, A; reuse, stream)

Takes another matrix of the same size, and sets the preconditioner up again. If the pattern is the
same, `reuse=:structure` keeps multigrid's aggregates and patterns, and `:all` keeps everything.
"""
function update!(solver::Solver, A::CSRMatrix; reuse=nothing, stream=nothing)
    together(solver.ranks) do
        desc = gsh_update_desc(; matrix=gsh_csr(A.handle.id), reuse=code_or_default(REUSE, reuse))
        @lock solver.lock call(gsh_solver_update, queue_for(stream, nothing, solver, A), solver,
                               Kept(desc, A))
    end
    return solver
end

update!(solver::Solver{T}, A::AbstractMatrix; reuse=nothing, stream=nothing) where {T} =
    together(solver.ranks) do
        closing(matrix -> update!(solver, matrix; reuse, stream),
                CSRMatrix{T}(A; comm=solver.ranks, solver.label, solver.device, stream))
    end

"""
    solve(solver, b; x0, rtol, atol, maxiter, monitor, check=true, stream)
    solve(A, b; ...)
    solve!(x, solver_or_A, b; ...)

Solves from the first guess `x0`, or from zero, and gives a `SolveResult`. A new `x` is a Buffer if
`b` or `x0` is one. Unless `check` is false, a solve that does not converge throws a `SolveError`.
With a matrix, the call also takes `Solver`'s keywords.
"""
solve(solver::Solver, b::Data; options...) =
    together(() -> solve_anew(solver, b; options...), solver.ranks)
solve!(x::Data, solver::Solver, b::Data; options...) =
    together(() -> solve_into(x, solver, b; options...), solver.ranks)

function solve_anew(solver::Solver, b; x0=nothing, stream=nothing, check::Bool=true, settings...)
    queue, ending = queue_for(stream, nothing, solver, b, x0), Ref{Any}()
    new_result(eltype(solver), (solver.rows,), queue, b, x0) do x
        ending[] = run_solve(x, solver, b, x0, queue; settings...)
    end
    return conclude(ending[]..., check)
end

function solve_into(x, solver::Solver{T}, b;
                    x0=nothing, stream=nothing, check::Bool=true, settings...) where {T}
    # C would refuse these too, but only when the solve is over.
    eltype(x) === T || refuse(:GSH_TYPE_MISMATCH, "x is $(eltype(x)), but must be $T")
    size(x) == (solver.rows,) ||
        refuse(:GSH_SHAPE_MISMATCH, "x has size $(size(x)), but must have ($(solver.rows),)")
    x isa Buffer && x.readonly && refuse(:GSH_READ_ONLY, "x is read-only")
    return conclude(run_solve(x, solver, b, x0, queue_for(stream, nothing, solver, b, x0, x);
                              settings...)..., check)
end

solve(A::AnyMatrix, b::Data; options...) =
    solve_once((solver; kw...) -> solve(solver, b; kw...), A, b; options...)
solve!(x::Data, A::AnyMatrix, b::Data; options...) =
    solve_once((solver; kw...) -> solve!(x, solver, b; kw...), A, b, x; options...)

function solve_once(f, A, vectors...; x0=nothing, check::Bool=true, device=nothing, stream=nothing,
                    settings...)
    return together(ranks_of_system(A; settings...)) do
        # A matrix on the host goes to where the vectors are.
        queue = queue_for(stream, device, A, x0,
                          get(settings, :preconditioner, nothing), vectors...)
        Solver(solver -> f(solver; x0, check, stream=queue), A; stream=queue, settings...)
    end
end

Base.:\(solver::Solver, b::Data) = solve(solver, b).x
LinearAlgebra.ldiv!(x::Data, solver::Solver, b::Data) = solve!(x, solver, b).x

function run_solve(x, solver::Solver{T}, b, x0, queue;
                   monitor::Bool=solver.monitor, limits...) where {T}
    cause = nothing
    report, history = GC.@preserve solver @lock solver.lock begin
        call(gsh_solver_begin, queue, solver, input(b, T), isnothing(x0) ? C_NULL : input(x0, T),
             describe_stopping(; limits...))
        ending = advance_to_end(solver, queue, monitor)
        writing(x, queue) do target
            status = gsh_solver_get_solution(queue, solver, target)
            status == GSH_OK || (cause = failure(status))
            status == GSH_OK || status in UNCONVERGED || throw(cause)
        end
        ending
    end
    result = SolveResult(x, isnothing(cause), name_of(OUTCOME, report.outcome), report.iterations,
                         report.residual, history, name_of(METHOD, report.method))
    return result, cause
end

conclude(result::SolveResult, cause, check::Bool) =
    check && !result.converged ? throw(SolveError(cause.status, cause.message, result)) : result

function advance_to_end(solver::Solver, queue::Stream, monitor::Bool)
    shown = 0
    while true
        report = read_out(gsh_solve_report, gsh_solver_advance, queue, solver, SLICE_SECONDS)
        count = report.iterations + 1
        if monitor && (isnothing(solver.ranks) || solver.ranks.rank == 0)
            for (index, residual) in enumerate(read_history(solver, shown, count))
                println(lpad(shown + index - 1, 6), "  relative residual ",
                        round(residual; sigdigits=7))
            end
            shown = count
        end
        report.finished != 0 && return report, read_history(solver, 0, count)
        allow_interrupt(solver.ranks)
        yield()
    end
end

function read_history(solver::Solver, from::Integer, to::Integer)
    residuals = Vector{Float64}(undef, to - from)
    call(gsh_solver_get_history, solver, from, length(residuals), residuals)
    return residuals
end
