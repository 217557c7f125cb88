! Iterative solvers of A x = b.
module gpushim_solvers
    use, intrinsic :: iso_c_binding, only: c_loc
    use, intrinsic :: iso_fortran_env, only: int64, output_unit, real64
    use gpushim_communicators
    use gpushim_errors, finish => report
    use gpushim_handles
    use gpushim_operands
    use gpushim_operators, only: describe_system, preconditioners
    use gpushim_placing
    use gpushim_raw
    use gpushim_scalars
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
    type(choice), parameter :: reuses(*) = [choice('structure', GSH_REUSE_STRUCTURE), &
        choice('all', GSH_REUSE_ALL)]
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
    ! `matrix` may be a gs_operator. `block_size` and `near_null` are as for gs_preconditioner.
    ! `comm` is for an operator of this rank's rows; a matrix brings its own.
    type(gs_solver) function create_solver(matrix, method, preconditioner, rtol, atol, maxiter, &
            restart, monitor, options, label, stream, stat, errmsg, block_size, near_null, &
            preconditioner_operator, comm) result(solver)
        class(gs_object), intent(in) :: matrix
        character(*), intent(in), optional :: method, preconditioner, options, label
        type(*), intent(in), target, optional :: rtol(..), atol(..), maxiter(..)
        class(*), intent(in), optional :: restart, monitor
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        class(*), intent(in), optional :: block_size
        type(*), intent(in), target, optional :: near_null(..)
        type(gs_operator), intent(in), optional :: preconditioner_operator
        type(gs_communicator), intent(in), optional :: comm
        type(outcome) :: o
        type(gsh_view), target :: vectors
        character(:), allocatable, target :: c_options, c_label
        type(gsh_stopping_desc), target :: stopping
        type(gsh_solver_desc) :: desc
        type(gsh_stream) :: queue
        type(gs_communicator) :: given, ranks
        type(gsh_communicator) :: begun
        solver = gs_solver(handle=gsh_solver())
        given = given_ranks(o, comm)
        desc%communicator = given%handle
        ranks = ranks_of(matrix)
        if (ranks%handle%id == 0) ranks = given
        if (ranks%handle%id == 0 .and. present(preconditioner_operator)) &
            ranks = preconditioner_operator%ranks
        begun = begin_together(o, ranks)
        stopping = describe_stopping(o, rtol, atol, maxiter)
        desc%stopping = c_loc(stopping)
        call to_c(o, 'options', options, c_options)
        desc%options = c_loc(c_options)
        call to_c(o, 'label', label, c_label)
        desc%label = c_loc(c_label)
        desc%method = choose(o, 'method', method, methods)
        desc%preconditioner = choose(o, 'preconditioner', preconditioner, preconditioners(:4))
        if (present(preconditioner_operator)) then
            desc%preconditioner_operator = preconditioner_operator%handle
            ! C would take it for none.
            if (id_of(preconditioner_operator) == 0) &
                call refuse(o, GSH_INVALID_HANDLE, 'the preconditioner was released or never made')
        end if
        call describe_system(o, block_size, near_null, vectors, desc%block_size, desc%near_null)
        if (present(restart)) then
            desc%restart = int32_of(o, 'restart', restart)
            ! C would take it for the default.
            if (desc%restart == 0) &
                call refuse(o, GSH_INVALID_ARGUMENT, 'restart is 0, but must be at least 1')
        end if
        if (is_set(o, 'monitor', monitor)) desc%monitor = 1
        queue = queue_on(o, matrix, stream)
        select type (matrix)
        type is (gs_operator)
            if (ok(o)) call check(o, &
                gsh_solver_create_matrix_free(queue, matrix%handle, desc, solver%handle))
        class default
            if (ok(o)) call check(o, &
                gsh_solver_create(queue, gsh_csr(id_of(matrix)), desc, solver%handle))
        end select
        call end_together(o, begun)
        if (ok(o)) then
            solver%ranks = hold_ranks(ranks)
        else if (gsh_solver_release(solver%handle) == GSH_OK) then
            solver%handle%id = 0
        end if
        call finish(o, stat, errmsg)
    end function

    ! Two fields of one rank and size, but not of one shape, are most likely each other's transpose.
    subroutine expect_conforming(o, what, field, x)
        type(outcome), intent(inout) :: o
        character(*), intent(in) :: what
        type(gsh_view), intent(in) :: field, x
        if (field%ndim /= x%ndim .or. x%ndim < 2) return
        if (any(shape_of(field) /= shape_of(x))) call refuse(o, GSH_SHAPE_MISMATCH, what// &
            ' has shape ('//spelled(shape_of(field))//'), but x has ('//spelled(shape_of(x))//')')
    end subroutine

    ! `b`, `x` and `x0` may have any rank, and their elements are taken in array element order.
    ! Starts from `x0`, or else from 0. A solve that does not converge is a failure, after which
    ! `x`, `report` and `history`, the relative residuals from iteration 0 on, are set all the same.
    recursive subroutine gs_solve(solver, b, x, x0, rtol, atol, maxiter, report, history, stream, &
            stat, errmsg)
        type(gs_solver), intent(in) :: solver
        type(*), intent(in), target :: b(..)
        type(*), intent(inout), target :: x(..)
        type(*), intent(in), target, optional :: x0(..), rtol(..), atol(..), maxiter(..)
        type(gsh_solve_report), intent(out), optional :: report
        real(real64), allocatable, intent(out), optional :: history(:)
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_view) :: known, unknown
        type(gsh_view), allocatable :: guess
        type(gsh_stopping_desc) :: stopping
        type(gsh_solve_report) :: ending
        type(gsh_solver_info) :: info
        type(gsh_stream) :: queue
        type(gsh_communicator) :: begun
        begun = begin_together(o, solver%ranks)
        call check(o, gsh_solver_get_info(solver%handle, info))
        known = field_of(o, 'b', b)
        unknown = field_of(o, 'x', x)
        call expect_conforming(o, 'b', known, unknown)
        if (present(x0)) then
            guess = field_of(o, 'x0', x0)
            call expect_conforming(o, 'x0', guess, unknown)
        end if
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
        call end_together(o, begun)
        call finish(o, stat, errmsg)
    end subroutine

    ! Gives the solver's matrix new values. `order` is 'given', that of gs_csr's `data`, or
    ! 'stored', with each row sorted and summed. It is needed only where the values could be in
    ! either. `reuse` keeps the preconditioner's 'structure', or 'all' of it.
    subroutine gs_update(solver, data, stream, stat, errmsg, order, reuse)
        type(gs_solver), intent(in) :: solver
        type(*), intent(in), target :: data(..)
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        character(*), intent(in), optional :: order, reuse
        type(outcome) :: o
        type(gsh_view), target :: values
        type(gsh_update_desc) :: desc
        type(gsh_stream) :: queue
        type(gsh_communicator) :: begun
        begun = begin_together(o, solver%ranks)
        desc%order = choose(o, 'order', order, orders)
        desc%reuse = choose(o, 'reuse', reuse, reuses)
        values = view_of(o, 'data', data)
        desc%values = c_loc(values)
        queue = queue_on(o, solver, stream)
        if (ok(o)) call check(o, gsh_solver_update(queue, solver%handle, desc))
        call end_together(o, begun)
        call finish(o, stat, errmsg)
    end subroutine

    ! Gives the solver another matrix of the same size and type, with any structure unless there is
    ! a `reuse`.
    subroutine gs_update_matrix(solver, matrix, stream, stat, errmsg, reuse)
        type(gs_solver), intent(in) :: solver
        type(gs_matrix), intent(in) :: matrix
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        character(*), intent(in), optional :: reuse
        type(outcome) :: o
        type(gsh_update_desc) :: desc
        type(gsh_stream) :: queue
        type(gsh_communicator) :: begun
        begun = begin_together(o, solver%ranks)
        desc%matrix = matrix%handle
        desc%reuse = choose(o, 'reuse', reuse, reuses)
        queue = queue_on(o, solver, stream)
        if (ok(o)) call check(o, gsh_solver_update(queue, solver%handle, desc))
        call end_together(o, begun)
        call finish(o, stat, errmsg)
    end subroutine
end module
