! The module gpushim_mpi on three ranks. Each prints what it got in each case, for Python to judge.
! With an argument, one rank makes a mistake in a call with no stat=.
program ranks
    use, intrinsic :: ieee_arithmetic
    use, intrinsic :: iso_fortran_env
    use gpushim
    use gpushim_mpi
    use mpi_f08
    implicit none
    type(gs_communicator) :: comm, alias
    type(gs_matrix) :: a, other
    type(gs_solver) :: solver, second
    type(gs_operator) :: op
    procedure(gs_product) :: double
    type(MPI_Comm) :: half, inter
    integer(int64), allocatable :: indices(:), indptr(:)
    real(real64), allocatable :: values(:), b(:), x(:), exact(:), history(:)
    integer(int64) :: shape(2)
    integer :: rank, stat, ones(2) = 1
    character(1000) :: errmsg = ''

    comm = gs_communicator(MPI_COMM_WORLD, stat=stat, errmsg=errmsg)
    call show('early')
    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    comm = gs_communicator(MPI_COMM_NULL, stat=stat, errmsg=errmsg)
    call show('null')
    call MPI_Comm_split(MPI_COMM_WORLD, min(rank, 1), rank, half)
    call MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - min(rank, 1), 0, inter)
    comm = gs_communicator(inter, stat=stat, errmsg=errmsg)
    call show('inter')
    comm = gs_communicator(MPI_COMM_WORLD%MPI_VAL)

    ! The second difference of 1, 2, 3, of which rank 1 has no rows.
    select case (rank)
    case (0)
        indptr = [1, 3, 6]
        indices = [1, 2, 1, 2, 3]
        values = [2, -1, -1, 2, -1]
        exact = [1, 2]
        b = [0, 0]
    case (1)
        indptr = [1]
        allocate (indices(0), values(0), exact(0), b(0))
    case default
        indptr = [1, 3]
        indices = [2, 3]
        values = [-1, 2]
        exact = [3]
        b = [4]
    end select
    allocate (x(size(b)))
    shape = [size(b), 3]

    a = gs_csr(values, indices, indptr, comm=comm, stat=stat, errmsg=errmsg)
    call show('no shape')
    a = gs_csr(values, indices, indptr, shape(:merge(1, 2, rank == 1)), comm=comm, stat=stat, &
               errmsg=errmsg)
    call show('shape')
    a = gs_csr(values, indices + merge(2_int64**32, 0_int64, rank == 2), indptr, shape, comm=comm, &
               stat=stat, errmsg=errmsg)
    call show('column')
    a = gs_csr(values, indices, indptr, shape, comm=comm)
    if (command_argument_count() > 0) solver = gs_solver(a, method=on_last('sor', 'cg'))
    solver = gs_solver(a, method=on_last('sor', 'cg'), stat=stat, errmsg=errmsg)
    call show('method')

    op = gs_operator(double, size(b))
    second = gs_solver(op, comm=comm)
    call gs_solve(second, 2*exact, x)
    call show_error('matrix-free', x - exact)
    call gs_solve(second, exact, x, maxiter=ones(:merge(2, 1, rank == 0)), stat=stat, errmsg=errmsg)
    call show('maxiter')
    call gs_release(second)
    call gs_release(op)

    ! What is spread over it goes on working.
    alias = comm
    call gs_release(comm)
    call gs_release(alias, stat=stat, errmsg=errmsg)
    call show('alias')
    solver = gs_solver(a, method='cg')
    call gs_multiply(a, exact, x, alpha=ones(:merge(2, 1, rank == 1)), stat=stat, errmsg=errmsg)
    call show('alpha')
    call gs_multiply(a, exact, x)
    call show_error('product', x - b)
    op = gs_preconditioner(a, on_last('ilu', 'jacobi'), stat=stat, errmsg=errmsg)
    call show('kind')
    op = gs_preconditioner(a, 'jacobi')
    call gs_apply(op, exact, x)
    call show_error('jacobi', x - exact/2)
    call gs_release(op)

    x = b
    if (rank == 2) x = ieee_value(x, ieee_quiet_nan)
    call gs_solve(solver, x, x, stat=stat, errmsg=errmsg)
    call show('NaN')
    call gs_solve(solver, b, x, maxiter=1, history=history, stat=stat, errmsg=errmsg)
    call show('outcome')
    call show_error('history', [size(history) - 2d0])
    call gs_update(solver, 2*values, reuse=on_last('most', 'all'), stat=stat, errmsg=errmsg)
    call show('reuse')
    other = a
    if (rank == 0) other%handle%id = 0
    call gs_update_matrix(solver, other, stat=stat, errmsg=errmsg)
    call show('null matrix')
    second = solver
    if (rank == 1) second%handle%id = 0
    call gs_solve(second, b, x, stat=stat, errmsg=errmsg)
    call show('null solver')
    call gs_release(a)
    call gs_update(solver, 2*values)
    call gs_solve(solver, b, x)
    call show_error('solve', x - exact/2)

    comm = gs_communicator(MPI_COMM_WORLD, device_pointers=.true.)
    call gs_release(solver)
    call MPI_Finalize()
    call gs_release(comm)
    call show_error('left', [real(gs_count_handles(), real64)])
    comm = gs_communicator(MPI_COMM_WORLD, stat=stat, errmsg=errmsg)
    call show('late')

contains

    character(8) function on_last(there, elsewhere)
        character(*), intent(in) :: there, elsewhere
        on_last = elsewhere
        if (rank == 2) on_last = there
    end function

    subroutine show(name)
        character(*), intent(in) :: name
        character(64) :: text
        integer(int64) :: length
        if (gsh_status_get_name(stat, text, 64_int64, length) /= GSH_OK) error stop
        print '(5a)', name, '|', text(:length), '|', trim(errmsg)
        flush (output_unit)
        errmsg = ''
    end subroutine

    subroutine show_error(name, errors)
        character(*), intent(in) :: name
        real(real64), intent(in) :: errors(:)
        print '(2a, i0, a)', name, '|', count(.not. abs(errors) < 1e-7), '|'
        flush (output_unit)
    end subroutine
end program

subroutine double(x, y, stat)
    use gpushim
    implicit none
    type(gs_buffer), intent(in) :: x
    type(gs_buffer), intent(inout) :: y
    integer, intent(inout) :: stat
    call gs_evaluate('2 * x', y, x=x, stat=stat)
end subroutine
