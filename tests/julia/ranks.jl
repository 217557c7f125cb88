# What each of two ranks runs for test_ranks.jl. MPI is a stand-in that calls the real library.

push!(LOAD_PATH, joinpath(@__DIR__, "mock"))
using GPUShim, LinearAlgebra, MPI, SparseArrays
Base.exit_on_sigint(false)

function refusal(f)
    try
        f()
    catch e
        return sprint(showerror, e)
    end
    return "nothing was thrown"
end

expect(holds::Bool) = holds || error("a check failed")
function expect(f, pattern)
    found = refusal(f)
    occursin(pattern, found) || error("no $pattern in: $found")
end

expect(() -> Communicator(MPI.COMM_WORLD), "MPI has not been initialized")
MPI.Init()
expect(() -> Communicator(MPI.COMM_NULL), "COMM_NULL")

const comm = MPI.COMM_WORLD
const last = MPI.Comm_rank(comm) == 1
const own = last ? (8:12) : (1:7)
const whole = spdiagm(-1 => fill(-1.0, 11), 0 => fill(3.0, 12), 1 => fill(-0.5, 11))
const rows, exact, b = whole[own, :], Float64.(own), (whole * (1:12))[own]

expect(solve(rows, b; comm, preconditioner=:amg, rtol=1e-12).x ≈ exact)
A = CSRMatrix(rows; comm)
expect(A * exact == b)
solver = Solver(A; preconditioner=Preconditioner(rows, :jacobi; comm), rtol=1e-12)
update!(solver, 2rows)
expect(solver \ b ≈ exact / 2)
expect(MPI.LIVE_DUPLICATES[] == 1)

expect(() -> solve(solver, last ? b * NaN : b), r"GSH_INVALID_ARGUMENT\): rank 1: .*row 8")
expect(() -> Solver(A; method=last ? :sor : :gmres), "rank 1: method must be one of")
expect(() -> CSRMatrix(last ? rows : im * rows; comm), "rank 0: the matrix is Complex")
expect(() -> solve(solver, b; maxiter=last ? 1.5 : 100),
       last ? r"^InexactError" : "rank 1: InexactError")
expect(() -> solve(solver, b; maxiter=1), r"^SolveError\(GSH_OUT_OF_ITERATIONS\): (?!rank)")

function solve_after(action)
    op = Operator((x, y) -> (last && action(); copyto!(y, x)), length(own))
    return solve(op, b; comm)
end
expect(solve_after(() -> nothing).x ≈ b)
expect(() -> solve_after(() -> throw(DomainError(7))), last ? r"^DomainError" : "rank 1: ")
expect(() -> solve_after(() -> throw(InterruptException())), "InterruptException")
const signals = Ref(0)
expect("InterruptException") do
    solve_after() do
        (signals[] += 1) == 1 && ccall(:kill, Cint, (Cint, Cint), getpid(), 2)
        Libc.systemsleep(0.1)
    end
end

# Plain functions, one of which fails once. What is spread over them outlives their Communicator.
const failures, inner = Ref(0), Communicator(comm)
const functions = inner.ranks.functions
flaky_send(message...) = (failures[] -= 1) == 0 ? error("no route") : functions.send(message...)
plain = Communicator(Int(last), 2; functions..., send=flaky_send)
other = CSRMatrix(rows; comm=plain)
close(plain)
expect(() -> CSRMatrix(rows; comm=plain), "closed")
failures[] = last
expect(() -> other * exact, last ? "no route" : "rank 1: the communicator's send failed")
expect(other * exact == b)
GC.enable_finalizers(false)
handles = count_handles()
foreach(close, (other, inner))
expect(count_handles() == handles - 3)
GC.enable_finalizers(true)
close(Communicator(comm))
expect(MPI.LIVE_DUPLICATES[] == 2)

solve(solver, b; monitor=true, maxiter=1, check=false)
expect(solver \ b ≈ exact / 2)
MPI.Finalize()
close(solver)
println("done")
