! Solves a 3D Poisson problem over MPI, with a slab of planes on each rank:
!
!     dir=$(pkg-config --variable=fortrandir gpushim)
!     mpifort "$dir/gpushim.f90" "$dir/gpushim_mpi.f90" "$dir/describe.c" poisson_mpi.f90 \
!         $(pkg-config --cflags --libs gpushim) -o poisson_mpi
!     mpirun -n 4 ./poisson_mpi
program poisson_mpi
    use, intrinsic :: iso_fortran_env, only: int64, real64
    use gpushim
    use gpushim_mpi
    use mpi_f08
    implicit none
    integer(int64), parameter :: n = 32, steps(3) = [1_int64, n, n**2]
    integer(int64), allocatable :: indptr(:), indices(:)
    real(real64), allocatable :: values(:), b(:), x(:), exact(:)
    integer(int64) :: before, rows, row, i, count, at(3)
    integer :: rank, ranks, axis
    real(real64) :: arches(3), error
    type(gs_communicator) :: comm
    type(gs_matrix) :: a
    type(gs_solver) :: solver
    type(gsh_solve_report) :: report

    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks)
    before = n**2*(n*rank/ranks)
    rows = n**2*(n*(rank + 1)/ranks) - before

    ! The 7-point stencil. An arch is zero just outside the grid, and its second difference is -2.
    allocate (indptr(rows + 1), indices(7*rows), values(7*rows), b(rows), x(rows), exact(rows))
    count = 0
    indptr(1) = 1
    do i = 1, rows
        row = before + i
        at = mod((row - 1)/steps, n) + 1
        call add(row, 6)
        do axis = 1, 3
            if (at(axis) > 1) call add(row - steps(axis), -1)
            if (at(axis) < n) call add(row + steps(axis), -1)
        end do
        indptr(i + 1) = count + 1
        arches = real(at*(n + 1 - at), real64)
        exact(i) = product(arches)
        b(i) = sum(2*exact(i)/arches)
    end do

    ! The default device is the GPU whose number is this rank's within its node.
    comm = gs_communicator(MPI_COMM_WORLD)
    a = gs_csr(values(:count), indices(:count), indptr, shape=[rows, n**3], comm=comm)
    solver = gs_solver(a, preconditioner='amg')
    call gs_solve(solver, b, x, report=report)
    call gs_release(solver)
    call gs_release(a)
    call gs_release(comm)

    call MPI_Allreduce(maxval(abs(x/exact - 1)), error, 1, MPI_REAL8, MPI_MAX, MPI_COMM_WORLD)
    if (rank == 0) print '(i0, a, i0, a, es7.1)', ranks, ' ranks, ', report%iterations, &
        ' iterations, largest relative error ', error
    call MPI_Finalize()
    if (.not. error < 1e-5) error stop

contains

    subroutine add(column, value)
        integer(int64), intent(in) :: column
        integer, intent(in) :: value
        count = count + 1
        indices(count) = column
        values(count) = value
    end subroutine
end program
