! Operators: a preconditioner on its own, or a procedure, which solvers apply to vectors.
module gpushim_operators
    use, intrinsic :: iso_c_binding, only: c_f_pointer, c_funloc, c_funptr, c_int32_t, c_loc, c_ptr
    use, intrinsic :: iso_fortran_env, only: int32
    use gpushim_communicators
    use gpushim_errors
    use gpushim_handles
    use gpushim_operands
    use gpushim_placing
    use gpushim_raw
    use gpushim_scalars
    use gpushim_settings
    use gpushim_text
    implicit none
    private
    public :: gs_operator, gs_product, gs_preconditioner, gs_apply, gs_rigid_body_modes
    public :: describe_system, preconditioners

    interface gs_operator
        procedure :: create_operator
    end interface

    abstract interface
        ! Writes the product with `x` to `y`, which holds zeros. It releases neither. A `stat` that
        ! it sets to other than 0 ends the solve with that status.
        subroutine gs_product(x, y, stat)
            import :: gs_buffer
            type(gs_buffer), intent(in) :: x
            type(gs_buffer), intent(inout) :: y
            integer, intent(inout) :: stat
        end subroutine
    end interface

    type :: callback
        procedure(gs_product), pointer, nopass :: product
    end type

    ! The last is only reported.
    type(choice), parameter :: preconditioners(*) = [choice('none', GSH_PRECONDITIONER_NONE), &
        choice('jacobi', GSH_PRECONDITIONER_JACOBI), choice('ainv', GSH_PRECONDITIONER_AINV), &
        choice('amg', GSH_PRECONDITIONER_AMG), choice('operator', GSH_PRECONDITIONER_OPERATOR)]
    type(choice), parameter :: reals(*) = [choice('float32', GSH_FLOAT32), &
        choice('float64', GSH_FLOAT64)]

contains

    recursive function run_callback(context, x, y) result(status) &
            bind(c, name='gpushim_fortran_run_callback')
        type(c_ptr), value :: context
        type(gsh_view), intent(in) :: x, y
        integer(c_int32_t) :: status
        type(callback), pointer :: held
        type(gs_buffer) :: product
        integer :: stat
        call c_f_pointer(context, held)
        product = gs_buffer(y)
        stat = 0
        call held%product(gs_buffer(x), product, stat)
        status = GSH_BACKEND_ERROR
        if (stat >= -huge(status) .and. stat <= huge(status)) status = int(stat, c_int32_t)
    end function

    subroutine free_callback(context) bind(c, name='gpushim_fortran_free_callback')
        type(c_ptr), value :: context
        type(callback), pointer :: held
        call c_f_pointer(context, held)
        deallocate (held)
    end subroutine

    ! A linear map of `n` rows, whose `dtype` is by default 'float64'.
    type(gs_operator) function create_operator(product, n, dtype, device, stat, errmsg) result(op)
        procedure(gs_product) :: product
        type(*), intent(in), target :: n(..)
        character(*), intent(in), optional :: dtype
        type(gs_device), intent(in), optional :: device
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(callback), pointer :: held
        type(gsh_operator_desc) :: desc
        type(gsh_device) :: home
        type(c_funptr) :: address
        op = gs_operator(handle=gsh_operator())
        allocate (held)
        held%product => product
        ! As a constant operand, gfortran would put the address in a section that is read-only.
        address = c_funloc(run_callback)
        desc%function = transfer(address, desc%function)
        address = c_funloc(free_callback)
        desc%deleter = transfer(address, desc%deleter)
        desc%context = c_loc(held)
        desc%rows = integer_of(o, 'n', n)
        desc%dtype = GSH_FLOAT64
        if (present(dtype)) desc%dtype = choose(o, 'dtype', dtype, reals)
        desc%base = 1
        home = given_device(o, device)
        if (ok(o)) call check(o, gsh_operator_create(home, desc, op%handle))
        if (.not. ok(o)) deallocate (held)
        call report(o, stat, errmsg)
    end function

    ! Fills in two fields of a descriptor. The second points to `view`.
    subroutine describe_system(o, block_size, near_null, view, size_field, view_field)
        type(outcome), intent(inout) :: o
        class(*), intent(in), optional :: block_size
        type(*), intent(in), target, optional :: near_null(..)
        type(gsh_view), intent(out), target :: view
        integer(int32), intent(inout) :: size_field
        type(c_ptr), intent(inout) :: view_field
        if (present(block_size)) then
            size_field = int32_of(o, 'block_size', block_size)
            ! C would take it for the default.
            if (size_field == 0) &
                call refuse(o, GSH_INVALID_ARGUMENT, 'block_size is 0, but must be at least 1')
        end if
        if (.not. present(near_null)) return
        view = view_of(o, 'near_null', near_null)
        view_field = c_loc(view)
    end subroutine

    ! Sets up 'amg', which is the default, 'ainv' or 'jacobi'. For a system of equations,
    ! `block_size` counts one node's unknowns, and `near_null` has a column for each vector.
    type(gs_operator) function gs_preconditioner(matrix, kind, block_size, near_null, label, &
            stream, stat, errmsg) result(op)
        type(gs_matrix), intent(in) :: matrix
        character(*), intent(in), optional :: kind, label
        class(*), intent(in), optional :: block_size
        type(*), intent(in), target, optional :: near_null(..)
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        character(:), allocatable, target :: c_label
        type(gsh_view), target :: vectors
        type(gsh_preconditioner_desc) :: desc
        type(gsh_stream) :: queue
        type(gsh_communicator) :: begun
        op = gs_operator(handle=gsh_operator())
        begun = begin_together(o, matrix%ranks)
        desc%kind = choose(o, 'kind', kind, preconditioners(2:4))
        call to_c(o, 'label', label, c_label)
        desc%label = c_loc(c_label)
        call describe_system(o, block_size, near_null, vectors, desc%block_size, desc%near_null)
        queue = queue_on(o, matrix, stream)
        if (ok(o)) call check(o, gsh_preconditioner_create(queue, matrix%handle, desc, op%handle))
        call end_together(o, begun)
        if (ok(o)) then
            op%ranks = hold_ranks(matrix%ranks)
        else if (gsh_operator_release(op%handle) == GSH_OK) then
            op%handle%id = 0
        end if
        call report(o, stat, errmsg)
    end function

    ! Sets y to the operator's product with x.
    recursive subroutine gs_apply(op, x, y, stream, stat, errmsg)
        type(gs_operator), intent(in) :: op
        type(*), intent(in), target :: x(..)
        type(*), intent(inout), target :: y(..)
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_view) :: source, target
        type(gsh_stream) :: queue
        type(gsh_communicator) :: begun
        begun = begin_together(o, op%ranks)
        source = field_of(o, 'x', x)
        target = field_of(o, 'y', y)
        queue = queue_on(o, op, stream)
        if (ok(o)) call check(o, gsh_operator_apply(queue, op%handle, source, target))
        call end_together(o, begun)
        call report(o, stat, errmsg)
    end subroutine

    ! Elasticity's `near_null`. From coordinates(2, nodes) it fills the real64 modes(2*nodes, 3),
    ! and from coordinates(3, nodes), modes(3*nodes, 6).
    subroutine gs_rigid_body_modes(coordinates, modes, device, stream, stat, errmsg)
        type(*), intent(in), target :: coordinates(..)
        type(*), intent(inout), target :: modes(..)
        type(gs_device), intent(in), optional :: device
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_view) :: source, target
        type(gsh_stream) :: queue
        source = view_of(o, 'coordinates', coordinates)
        target = view_of(o, 'modes', modes)
        queue = queue_for(o, [source, target], device, stream)
        if (ok(o)) call check(o, gsh_nodes_get_rigid_modes(queue, source, target))
        call report(o, stat, errmsg)
    end subroutine
end module
