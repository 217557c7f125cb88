! It holds whatever the default kinds are, here and in the module, as with -fdefault-real-8.
subroutine test_kinds()
    use checks
    implicit none
    character(*), parameter :: reals = merge('float32', 'float64', storage_size(1.) == 32)
    type(gs_buffer) :: a, picked
    type(gs_module) :: module
    type(gs_kernel) :: kernel
    type(gs_launch) :: launch
    type(gs_matrix) :: matrix
    type(gs_solver) :: solver
    type(gs_device) :: device
    real :: grid(2, 3), sums(3), turned(3, 2), x(3)
    integer :: keys(4), count, status
    integer(int8) :: narrow
    integer(int64) :: wide
    logical :: flag

    call test('stat is an integer of any kind')
    device = gs_device('abacus', stat=status)
    device = gs_device('abacus', stat=narrow)
    wide = -1
    device = gs_device('abacus', stat=wide)
    call expect(status /= GSH_OK .and. narrow == status .and. wide == status)
    wide = -1
    device = gs_device('cpu', stat=wide)
    call expect(wide == GSH_OK)

    call test('default reals, integers and logicals go in as they are')
    grid = reshape([1., 2., 3., 4., 5., 6.], shape(grid))
    a = gs_zeros(shape(grid), reals)
    call gs_copy_from(a, grid)
    call gs_evaluate('h * a', a, h=0.5, a=a)
    call gs_sum(a, sums, dim=1)
    call expect(all(sums == sum(grid, dim=1)/2))
    call gs_sum(gs_slice(a, 2, 3), sums(1))
    call expect(sums(1) == 5.5)
    call gs_rotate(grid, 90., turned, dim=[1, 2], order=0, prefilter=.false.)
    call expect(all(turned == transpose(grid(:, 3:1:-1))))
    keys = [3, 1, 4, 2]
    call gs_sort(keys, descending=.true.)
    call expect(all(keys == [4, 3, 2, 1]))
    picked = gs_compress(grid > 3, grid)
    call gs_download(picked, x)
    call expect(all(x == pack(grid, grid > 3)))
    call gs_get_property(gs_device(), 'warp_size', count)
    call gs_get_property(gs_device(), 'warp_size', flag)
    call expect(count == 32 .and. flag)
    call gs_release(picked)
    call gs_release(a)

    call test('a kernel takes default reals, integers and logicals')
    module = gs_compile('__global__ void put(double *x, float a, int n, bool on) '// &
                        '{ *x = on ? a * n : -1; }')
    kernel = gs_kernel(module, 'put')
    a = gs_zeros([1], 'float64')
    launch = gs_bind(kernel, [gs_arg(a), gs_arg(1.5), gs_arg(0), gs_arg(.true.)], threads=1)
    call gs_set(launch, 3, gs_arg(4))
    call gs_run(launch)
    call gs_evaluate('sum(a)', x(1), a=a)
    call expect(x(1) == 6)
    call gs_release(launch)
    call gs_release(a)
    call gs_release(kernel)
    call gs_release(module)

    call test('a solver takes default reals and integers, and a double precision tolerance')
    matrix = gs_csr([2., -1., -1., 2., -1., -1., 2.], [1, 2, 1, 2, 3, 2, 3], [1, 3, 6, 8], base=1)
    solver = gs_solver(matrix, 'gmres', rtol=1d-5, atol=0., maxiter=9, restart=3, monitor=.false.)
    call gs_solve(solver, [0., 0., 4.], x)
    call expect(all(abs(x - [1, 2, 3]) < 1e-4))
    call gs_release(solver)
    call gs_release(matrix)

    call test('a setting of another type, or too large for C, is refused')
    matrix = gs_csr([1.], [1], [1, 2])
    solver = gs_solver(matrix, 'gmres', restart=2_int64**32 + 3, stat=stat, errmsg=errmsg)
    call refused(GSH_OUT_OF_RANGE, 'restart is out of range: 4294967299')
    call gs_sum(grid, sums, dim=2_int64**32 + 1, stat=stat, errmsg=errmsg)
    call refused(GSH_OUT_OF_RANGE, 'no axis 4294967297')
    call gs_sum(grid, sums, dim=1., stat=stat, errmsg=errmsg)
    call refused(GSH_TYPE_MISMATCH, 'dim must be of type integer')
    call gs_sort(keys, descending=0, stat=stat, errmsg=errmsg)
    call refused(GSH_TYPE_MISMATCH, 'descending must be of type logical')
    call expect(all(keys == [4, 3, 2, 1]))
    call gs_release(matrix)
end subroutine
