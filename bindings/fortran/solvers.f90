! Iterative solvers of A x = b.
module gpushim_solvers
    use, intrinsic :: iso_c_binding, only: c_loc
    use, intrinsic :: iso_fortran_env, only: int64, output_unit, real64
    use gpushim_errors, finish => report
    use gpushim_handles
    use gpushim_operands
    use gpushim_placing
    use gpushim_raw
    use gpushim_settings
    use gpushim_text
    implicit none
    private
    public :: gs_solver, gs_solve, gs_update, gs_update_matrix

    interface gs_solver
        procedure :: create_solver
    end interface

    type(choice), parameter :: methods(*) = [choice('cg', GSH_METHOD_CG), &
        choice('bicgstab', GSH_METHOD_BICGSTAB), choice('gmres', GSH_METHOD_GMRES), &
        choice('minres', GSH_METHOD_MINRES), choice('fgmres', GSH_METHOD_FGMRES)]
    type(choice), parameter :: preconditioners(*) = [choice('none', GSH_PRECONDITIONER_NONE), &
        choice('jacobi', GSH_PRECONDITIONER_JACOBI), choice('ainv', GSH_PRECONDITIONER_AINV), &
        choice('amg', GSH_PRECONDITIONER_AMG)]
    type(choice), parameter :: orders(*) = [choice('given', GSH_ENTRY_ORDER_GIVEN), &
        choice('stored', GSH_ENTRY_ORDER_STORED)]

contains

    type(gsh_stopping_desc) function describe_stopping(o, rtol, atol, maxiter) result(desc)
        type(outcome), intent(inout) :: o
        type(*), intent(in), target, optional :: rtol(..), atol(..), maxiter(..)
        desc = gsh_stopping_desc()
        if (present(rtol)) desc%rtol = real_of(o, 'rtol', rtol)
        if (present(atol)) desc%atol = real_of(o, 'atol', atol)
        if (present(maxiter)) desc%max_iterations = integer_of(o, 'maxiter', maxiter)
        desc%given = sum([GSH_GIVEN_RTOL, GSH_GIVEN_ATOL, GSH_GIVEN_MAX_ITERATIONS], &
                         mask=[present(rtol), present(atol), present(maxiter)])
    end function

    ! Sets the preconditioner up, for any number of solves. `options` is text as PETSc takes it.
    type(gs_solver) function create_solver(matrix, method, preconditioner, rtol, atol, maxiter, &
            restart, monitor, options, label, stream, stat, errmsg) result(solver)
        type(gs_matrix), intent(in) :: matrix
        character(*), intent(in), optional :: method, preconditioner, options, label
        type(*), intent(in), target, optional :: rtol(..), atol(..), maxiter(..)
        integer, intent(in), optional :: restart
        logical, intent(in), optional :: monitor
        type(gs_stream), intent(in), optional :: stream
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        character(:), allocatable, target :: c_options, c_label
        type(gsh_stopping_desc), target :: stopping
        type(gsh_solver_desc) :: desc
        type(gsh_stream) :: queue
        solver%handle = gsh_solver()
        stopping = describe_stopping(o, rtol, atol, maxiter)
        desc%stopping = c_loc(stopping)
        call to_c(o, 'options', options, c_options)
        desc%options = c_loc(c_options)
        call to_c(o, 'label', label, c_label)
        desc%label = c_loc(c_label)
        desc%method = choose(o, 'method', method, methods)
        desc%preconditioner = choose(o, 'preconditioner', preconditioner, preconditioners)
        if (present(restart)) then
            desc%restart = restart
            ! C would take it for the default.
            if (restart == 0) &
                call refuse(o, GSH_INVALID_ARGUMENT, 'restart is 0, but must be at least 1')
        end if
        if (is_set(monitor)) desc%monitor = 1
        queue = queue_on(o, matrix, stream)
        if (ok(o)) call check(o, gsh_solver_create(queue, matrix%handle, desc, solver%handle))
        call finish(o, stat, errmsg)
    end function

    ! Starts from `x0`, or else from 0. A solve that does not converge is a failure, after which
    ! `x`, `report` and `history`, the relative residuals from iteration 0 on, are set all the same.
    subroutine gs_solve(solver, b, x, x0, rtol, atol, maxiter, report, history, stream, stat, &
            errmsg)
        type(gs_solver), intent(in) :: solver
        type(*), intent(in), target :: b(..)
        type(*), intent(inout), target :: x(..)
        type(*), intent(in), target, optional :: x0(..), rtol(..), atol(..), maxiter(..)
        type(gsh_solve_report), intent(out), optional :: report
        real(real64), allocatable, intent(out), optional :: history(:)
        type(gs_stream), intent(in), optional :: stream
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_view) :: known, unknown
        type(gsh_view), allocatable :: guess
        type(gsh_stopping_desc) :: stopping
        type(gsh_solve_report) :: ending
        type(gsh_solver_info) :: info
        type(gsh_stream) :: queue
        call check(o, gsh_solver_get_info(solver%handle, info))
        known = view_of(o, 'b', b)
        unknown = view_of(o, 'x', x)
        if (present(x0)) guess = view_of(o, 'x0', x0)
        stopping = describe_stopping(o, rtol, atol, maxiter)
        queue = queue_on(o, solver, stream)
        ! C prints through a buffer of its own, which would overtake Fortran's.
        if (info%monitor /= 0) flush (output_unit)
        if (ok(o)) call check(o, &
            gsh_solver_solve(queue, solver%handle, known, guess, stopping, unknown, ending))
        if (present(report)) report = ending
        if (present(history) .and. ending%finished /= 0) then
            allocate (history(0:ending%iterations))
            call check(o, &
                gsh_solver_get_history(solver%handle, 0_int64, ending%iterations + 1, history))
        end if
        call finish(o, stat, errmsg)
    end subroutine

    ! Gives the solver's matrix new values. `order` is 'given', that of gs_csr's `data`, or 'stored',
    ! with each row sorted and summed. It is needed only where the values could be in either.
    subroutine gs_update(solver, data, stream, stat, errmsg, order)
        type(gs_solver), intent(in) :: solver
        type(*), intent(in), target :: data(..)
        type(gs_stream), intent(in), optional :: stream
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        character(*), intent(in), optional :: order
        type(outcome) :: o
        type(gsh_view) :: values
        type(gsh_stream) :: queue
        integer(kind(GSH_ENTRY_ORDER_GIVEN)) :: code
        code = choose(o, 'order', order, orders)
        values = view_of(o, 'data', data)
        queue = queue_on(o, solver, stream)
        if (ok(o)) call check(o, gsh_solver_set_values_ordered(queue, solver%handle, values, code))
        call finish(o, stat, errmsg)
    end subroutine

    ! Gives the solver another matrix of the same size and type, with any structure.
    subroutine gs_update_matrix(solver, matrix, stream, stat, errmsg)
        type(gs_solver), intent(in) :: solver
        type(gs_matrix), intent(in) :: matrix
        type(gs_stream), intent(in), optional :: stream
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_stream) :: queue
        queue = queue_on(o, solver, stream)
        if (ok(o)) call check(o, gsh_solver_set_matrix(queue, solver%handle, matrix%handle))
        call finish(o, stat, errmsg)
    end subroutine
end module
