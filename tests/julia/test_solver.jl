tridiagonal(n, below, middle, above) =
    spdiagm(-1 => fill(below, n - 1), 0 => fill(middle, n), 1 => fill(above, n - 1))

const POISSON, FLOW = tridiagonal(200, -1.0, 2.0, -1.0), tridiagonal(200, -1.5, 3.0, -0.5)
const WAVE = sin.(1:200)

residual(A, x) = norm(WAVE - A * x) / norm(WAVE)

test("a matrix stored by columns is not transposed on its way") do
    A = sparse([1.0 0 2; 0 3 4])
    matrix = CSRMatrix(A)
    @test (size(matrix), nnz(matrix), sparse(matrix)) == ((2, 3), 4, A)
    @test matrix * [1, 10, 100] == matrix * upload([1.0, 10, 100]) == [201, 430]
    @test mul!(view([1.0, 2.0], [2, 1]), matrix, [1, 10, 100], 2, -1) == [400, 859]
    @test CSRMatrix(A') * [1, 10] == [1, 30, 42]
    @test sparse(CSRMatrix([1 2; 0 3])) == [1 2; 0 3]
    @refuses with_values(matrix, ones(4)) GSH_INVALID_ARGUMENT "another order"
    by_rows = with_values(matrix, 5:8; order=:stored)
    @test sparse(by_rows) == [5 0 6; 0 7 8]
    @refuses with_values(by_rows, ones(4); order=:given) GSH_INVALID_ARGUMENT "another order"
    @refuses CSRMatrix([1im 0; 0 1]) GSH_TYPE_MISMATCH "real"
end

test("compressed rows count from 1") do
    matrix = CSRMatrix(2, 3, [1, 3, 4], [3, 1, 2], Float32[2, 1, 3])
    @test with_values(matrix, 4:6) * [1, 10, 100] == [405, 60]
    @test eltype(matrix) === Float32 && sparse(matrix) == [1 0 2; 0 3 0]
    @refuses with_values(matrix, 4:6) GSH_INVALID_ARGUMENT "ambiguous"
    @test sparse(with_values(matrix, 4:6; order=:given)) == [5 0 4; 0 6 0]
    @test sparse(with_values(matrix, 4:6; order=:stored)) == [4 0 5; 0 6 0]
    @refuses CSRMatrix(1, 1, [1, 2], [0], [1.0]) GSH_OUT_OF_RANGE "from 1 to 1"
end

test("conjugate gradients converge with every preconditioner") do
    for preconditioner in (:none, :jacobi, :ainv, :amg)
        r = solve(POISSON, WAVE; preconditioner, rtol=1e-10)
        @test r.converged && residual(POISSON, r.x) <= 1e-10
        @test length(r.history) == r.iterations + 1 && r.history[1] ≈ 1
    end
end

test("MINRES solves a saddle point") do
    r = solve(sparse([2.0 1; 1 0]), [4.0, 1]; method=:minres, preconditioner=:jacobi)
    @test r.method == :minres && r.x ≈ [1, 2]
end

test("a nonsymmetric system is solved, and not its transpose") do
    for method in (:gmres, :fgmres, :bicgstab)
        r = solve(FLOW, upload(WAVE); method)
        @test r.x isa Buffer && residual(FLOW, Array(r.x)) <= 1e-8
        @test r.residual ≈ residual(FLOW, Array(r.x)) rtol = 1e-3
    end
end

test("a solver serves many right-hand sides and matrices") do
    Solver(FLOW; options="-ksp_type gmres -pc_type jacobi") do solver
        @test repr(solver) == "Solver(200×200 Float64, gmres with jacobi, on $(DEV.id))"
        x = solver \ WAVE
        @test solve(solver, WAVE; x0=x).iterations == 0
        @test residual(FLOW', ldiv!(x, update!(solver, FLOW'), WAVE)) <= 1e-8
        @refuses solve!(zeros(3), solver, WAVE) GSH_SHAPE_MISMATCH "(200,)"
        @refuses solve(solver, [NaN; WAVE[2:end]]) GSH_INVALID_ARGUMENT "row"
    end
    @refuses Solver(FLOW; method=:lu) GSH_INVALID_ARGUMENT ":gmres"
end

test("a solve that does not converge throws, and keeps its iterate") do
    error = try solve(POISSON, WAVE; maxiter=3) catch e e end
    @test error isa SolveError &&
          (error.result.outcome, error.result.iterations) == (:out_of_iterations, 3)
    @test residual(POISSON, error.result.x) ≈ error.result.residual
    @test solve(POISSON - I, WAVE; method=:cg, check=false).outcome === :not_positive_definite
end

test("the method is chosen from the matrix, and named in the result") do
    for (A, method) in ((-POISSON, :cg), (FLOW, :bicgstab))
        r = solve(A, WAVE)
        @test (r.method, r.outcome) == (method, :converged) && residual(A, r.x) <= 1e-8
    end
end

test("a solve tells the rounding floor and an incompatible system") do
    r = solve(tridiagonal(500, -1.1f0, 2.2f0, -1.1f0), ones(Float32, 500))
    @test r.converged && r.outcome === :rounding_floor
    @test r.x ≈ [i * (501 - i) / 2.2 for i in 1:500] rtol = 1e-3
    @test solve(sparse([1.0 -1; -1 1]), [1.0, 0]; check=false).outcome === :incompatible
end

test("a set-up is reused, and operators stand for the matrix and the preconditioner") do
    Solver(POISSON; preconditioner=:amg, near_null=ones(200), block_size=1) do solver
        @test residual(3POISSON, update!(solver, 3POISSON; reuse=:all) \ WAVE) <= 1e-8
        @refuses update!(solver, POISSON^2; reuse=:structure) GSH_INVALID_ARGUMENT "row 1 "
    end
    @refuses Preconditioner(POISSON; near_null=ones(200, 2)) GSH_INVALID_ARGUMENT "vector 2"
    A, M, thrown = CSRMatrix(POISSON), Preconditioner(POISSON, :jacobi), Ref{Any}(KeyError(1))
    @test M * WAVE == WAVE / 2
    op = Operator((x, y) -> isnothing(thrown[]) ? mul!(y, A, x) : throw(thrown[]), 200)
    @test_throws KeyError solve(op, WAVE)
    thrown[] = nothing
    @test residual(POISSON, solve(op, WAVE; method=:cg, preconditioner=M).x) <= 1e-8
    @test rigid_body_modes([0 2; 0 0]) == [1 0 0; 0 1 0; 1 0 0; 0 1 2]
end

test("the monitor prints a line for each residual") do
    mktemp() do path, file
        r = redirect_stdout(() -> solve(POISSON, WAVE; maxiter=2, monitor=true, check=false), file)
        flush(file)
        @test [parse(Float64, split(line)[end]) for line in eachline(path)] ≈ r.history rtol = 1e-6
    end
end

test("Ctrl-C ends a long solve, and the solver still works") do
    # With a restart at every step, this takes millions of iterations.
    Solver(tridiagonal(2000, -1.0, 2.0, -1.0); method=:gmres, restart=1) do solver
        b = ones(2000)
        expected = solve(solver, b; maxiter=2, check=false).history
        Base.exit_on_sigint(false)
        @test_throws InterruptException begin
            run(`sh -c 'sleep 0.3; kill -INT $0' $(getpid())`; wait=false)
            solve(solver, b; maxiter=10^7, check=false)
        end
        Base.exit_on_sigint(true)
        @test solve(solver, b; maxiter=2, check=false).history == expected
    end
end
