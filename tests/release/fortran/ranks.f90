! Two ranks solve a system of four rows, in default integers and reals.
program ranks
    use gpushim
    use gpushim_mpi
    use mpi_f08
    implicit none
    integer(kind(MPI_SUCCESS)) :: rank
    type(gs_communicator) :: comm
    type(gs_matrix) :: a
    type(gs_solver) :: solver
    real :: b(1, 2), x(1, 2)
    integer :: stat

    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    comm = gs_communicator(int(MPI_COMM_WORLD%MPI_VAL), device_pointers=.false., stat=stat)
    if (stat /= GSH_OK) error stop
    if (rank == 0) then
        a = gs_csr([2., -1., -1., 2., -1.], [1, 2, 1, 2, 3], [1, 3, 6], [2, 4], comm=comm)
    else
        a = gs_csr([-1., 2., -1., -1., 2.], [2, 3, 4, 3, 4], [1, 4, 6], [2, 4], comm=comm)
    end if
    solver = gs_solver(a, rtol=1e-12)
    b(1, :) = [0., 5.*rank]
    call gs_solve(solver, b, x)
    if (any(abs(x(1, :) - [1, 2] - 2*rank) > 1e-10)) error stop 'the solution is wrong'
    call gs_multiply(a, x, x)
    if (any(abs(x - b) > 1e-10)) error stop 'the product is wrong'
    call gs_release(solver)
    call gs_release(a)
    call gs_release(comm)
    print '(a)', 'solved'
    call MPI_Finalize()
end program
