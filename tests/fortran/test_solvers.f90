subroutine second_difference(x, y, stat)
    use checks, only: gs_buffer, gs_copy_from, gs_download, real64
    implicit none
    type(gs_buffer), intent(in) :: x
    type(gs_buffer), intent(inout) :: y
    integer, intent(inout) :: stat
    real(real64) :: v(50)
    call gs_download(x, v)
    call gs_copy_from(y, 2*v - eoshift(v, 1) - eoshift(v, -1), stat=stat)
end subroutine

subroutine test_solvers()
    use checks
    implicit none
    integer, parameter :: n = 50
    type(gs_matrix) :: matrix, other
    type(gs_solver) :: solver
    type(gsh_solve_report) :: report
    real(real64), allocatable :: history(:)
    integer :: indices(3*n - 2), indptr(n + 1)
    real(real64) :: data(3*n - 2), b(n), x(n), exact(n)
    integer :: i, j

    ! The second difference is -1 between two zeros, which a parabola solves.
    indices = [((j, j=max(i - 1, 1), min(i + 1, n)), i=1, n)]
    data = [((merge(2, -1, i == j), j=max(i - 1, 1), min(i + 1, n)), i=1, n)]
    indptr = [1, (3*i, i=1, n - 1), 3*n - 1]
    exact = [(i*(n + 1 - i)/2d0, i=1, n)]
    b = 1
    call conclude()
    matrix = gs_csr(data, indices, indptr)

    call test('an oblong matrix is not transposed, and may count from 0')
    block
        real :: y(2)
        other = gs_csr([1.0, 2.0, 3.0], [0_int64, 2_int64, 1_int64], [0, 2, 3], [2, 3], base=0)
        call expect(all(gs_shape(other) == [2, 3]) .and. gs_dtype(other) == 'float32')
        call gs_multiply(other, [1.0, 10.0, 100.0], y)
        call expect(all(y == [201, 30]))
        call gs_multiply(other, [1.0, 0.0, 0.0], y, alpha=2, beta=-1d0)
        call expect(all(y == [-199, -30]))
        call gs_release(other)
        other = gs_csr([1.0, 2.0], [1, 0], [1, 2, 3], stat=stat, errmsg=errmsg)
        call refused(GSH_OUT_OF_RANGE, 'row 2')
    end block

    call test('a set-up is reused, and operators stand for the matrix and the preconditioner')
    block
        procedure(gs_product) :: second_difference
        type(gs_operator) :: op, inverse
        real(real64) :: modes(4, 3)
        solver = gs_solver(matrix, 'cg', 'amg', near_null=b, block_size=1)
        call gs_update(solver, 2*data, reuse='all')
        call gs_solve(solver, b, x)
        call expect(maxval(abs(2*x - exact)) < 1d-5)
        call gs_release(solver)
        inverse = gs_preconditioner(matrix, block_size=3, stat=stat, errmsg=errmsg)
        call refused(GSH_INVALID_ARGUMENT, 'does not divide')
        inverse = gs_preconditioner(matrix, 'jacobi')
        call gs_apply(inverse, b, x)
        call expect(all(x == 0.5))
        op = gs_operator(second_difference, n)
        solver = gs_solver(op, 'cg', preconditioner_operator=inverse)
        call gs_release(op)
        call gs_release(inverse)
        call gs_solve(solver, b, x)
        call expect(maxval(abs(x - exact)) < 1d-5)
        call gs_release(solver)
        call gs_rigid_body_modes(reshape([0.0, 0.0, 2.0, 0.0], [2, 2]), modes)
        call expect(all(modes == reshape([1, 0, 1, 0, 0, 1, 0, 1, 0, 0, 0, 2], [4, 3])))
    end block

    call test('each method and preconditioner solves a system that counts from 1')
    block
        character(8), parameter :: methods(*) = ['cg      ', 'bicgstab', 'GMRES   ', 'minres  ', &
                                                 'fgmres  ']
        character(6), parameter :: preconditioners(*) = ['none  ', 'jacobi', 'ainv  ', 'amg   ', &
                                                         'none  ']
        type(gsh_solver_info) :: info
        do i = 1, size(methods)
            solver = gs_solver(matrix, methods(i), preconditioners(i), rtol=1e-10)
            call expect(gsh_solver_get_info(solver%handle, info) == GSH_OK)
            call expect(info%method == i .and. info%preconditioner == mod(i - 1, 4) + 1)
            x = 0
            call gs_solve(solver, b, x(n:1:-1), report=report)
            call expect(report%converged == 1 .and. report%residual <= 1e-10, methods(i))
            call expect(maxval(abs(x - exact)) < 1d-6, methods(i))
            call gs_release(solver)
        end do
    end block

    call test('a solve that stops short fails, and still gives its report and history')
    solver = gs_solver(matrix, options='-ksp_type gmres -ksp_max_it 3   ', restart=5)
    x = 0
    call gs_solve(solver, b, x, report=report, history=history, stat=stat, errmsg=errmsg)
    call refused(GSH_OUT_OF_ITERATIONS, '3')
    call expect(report%iterations == 3 .and. report%converged == 0 .and. any(x /= 0))
    call expect(lbound(history, 1) == 0 .and. size(history) == 4)
    call expect(history(0) == 1 .and. history(3) == report%residual)
    call gs_solve(solver, b, x, maxiter=0, report=report, stat=stat)
    call expect(stat == GSH_OUT_OF_ITERATIONS .and. report%iterations == 0)
    call gs_solve(solver, b, x, x0=exact, report=report)
    call expect(report%iterations == 0 .and. all(x == exact))
    call gs_release(solver)
    solver = gs_solver(matrix, 'lu', stat=stat, errmsg=errmsg)
    call refused(GSH_INVALID_ARGUMENT, 'cg, bicgstab, gmres, minres, fgmres')

    call test('a solver takes new values, and vectors on the device')
    block
        type(gs_buffer) :: vector
        solver = gs_solver(matrix, rtol=0, atol=1d-9)
        call gs_update(solver, 2*data)
        vector = gs_upload(b)
        call gs_solve(solver, vector, vector)
        call gs_download(vector, x)
        call expect(maxval(abs(x - exact/2)) < 1d-6)
        call gs_release(vector)
        call gs_release(solver)
    end block

    call test('boundary values may be set by a penalty, and the report names the method')
    block
        real(real64) :: changed(size(data))
        changed = -data
        changed(1) = -1d30
        other = gs_csr(changed, indices, indptr)
        solver = gs_solver(other)
        call gs_solve(solver, -[1d30*exact(1), b(2:)], x, report=report)
        call expect(maxval(abs(x - exact)) < 1d-4)
        call expect(report%method == GSH_METHOD_CG .and. report%outcome == GSH_OUTCOME_CONVERGED)
        changed(size(data) - 1) = 0.5
        call gs_update(solver, changed)
        call gs_solve(solver, b, x, report=report)
        call expect(report%method /= GSH_METHOD_CG .and. report%converged == 1)
        call gs_release(other)
        call gs_release(solver)
    end block

    call conclude()
    call gs_release(matrix)

    call test('new values for unsorted rows are as given, until the stored order is in use too')
    block
        real(real64) :: answer(2)
        other = gs_csr([1d0, 1d0, 1d0], [2, 1, 2], [1, 3, 4])
        solver = gs_solver(other, 'gmres')
        call gs_update(solver, [1d0, 2d0, 3d0])
        call gs_solve(solver, [4d0, 6d0], answer)
        call expect(all(abs(answer - [1, 2]) < 1e-7))
        call gs_update(solver, [1d0, 2d0, 3d0], order='stored')
        call gs_solve(solver, [5d0, 6d0], answer)
        call expect(all(abs(answer - [1, 2]) < 1e-7))
        call gs_update(solver, [1d0, 2d0, 3d0], stat=stat, errmsg=errmsg)
        call refused(GSH_INVALID_ARGUMENT, 'ambiguous')
        call gs_update(solver, [1d0, 2d0, 3d0], order='given')
        call gs_solve(solver, [4d0, 6d0], answer)
        call expect(all(abs(answer - [1, 2]) < 1e-7))
        call gs_release(other)
        call gs_release(solver)
    end block

    call test('a solver takes a matrix of another structure, and both have labels')
    block
        type(gs_matrix) :: first, second
        type(gs_solver) :: labelled
        real(real64) :: answer(2)
        first = gs_csr([1d0, 1d0], [1, 2], [1, 2, 3], label='stiffness')
        second = gs_csr([2d0, 1d0, 1d0, 2d0], [1, 2, 1, 2], [1, 3, 5])
        labelled = gs_solver(first, label='pressure')
        call expect(index(gs_memory_report(), '"stiffness"') > 0)
        call expect(index(gs_memory_report(), '"pressure"') > 0)
        call gs_update_matrix(labelled, second)
        call gs_solve(labelled, [4d0, 5d0], answer)
        call expect(all(abs(answer - [1, 2]) < 1e-7))
        call gs_release(first)
        call gs_release(second)
        call gs_release(labelled)
    end block

    call test('a communicator needs its functions, and a null one is not taken for none')
    block
        type(gs_communicator) :: comm
        type(gs_matrix) :: spread
        comm = gs_communicator(gsh_communicator_desc(size=1), stat=stat, errmsg=errmsg)
        call refused(GSH_INVALID_ARGUMENT, 'sum')
        spread = gs_csr([1d0], [1], [1, 2], shape=[1, 1], comm=comm, stat=stat, errmsg=errmsg)
        call refused(GSH_INVALID_HANDLE, 'comm was released or never made')
        call gs_release(comm)
    end block
end subroutine
