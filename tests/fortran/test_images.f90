subroutine test_images()
    use checks
    implicit none
    integer :: i, j
    real, parameter :: a(5, 7) = &
        reshape([((real(mod(7*i**2 + 3*j**3 + i*j, 23)), i=1, 5), j=1, 7)], [5, 7])
    real :: out(5, 7), work(5, 7), turned(7, 5), tall(10, 7), bell(3)

    call test('the sizes, origins and weights of a filter are in the order of the dimensions')
    call gs_filter('uniform', a, out, size=[3, 1], mode='wrap')
    call expect(all(abs(3*out - (cshift(a, -1, 1) + a + cshift(a, 1, 1))) < 1e-4))
    call gs_filter('maximum', a, out, size=2, dim=2, origin=-1, mode='wrap')
    call expect(all(out == max(a, cshift(a, 1, 2))))
    call gs_filter('correlate', a, out, weights=reshape([0, 0, 1, 0, 0, 0], [3, 2]), &
                   mode='constant', cval=9)
    call expect(all(out == eoshift(eoshift(a, 1, 9.0, 1), -1, 9.0, 2)))
    call gs_filter('rank', a, out, rank=0, footprint=reshape([1, 0, 1], [1, 3]), mode='wrap')
    call expect(all(out == min(cshift(a, -1, 2), cshift(a, 1, 2))))
    call gs_filter('sobel', a, out, dim=2, modes=['wrap    ', 'constant'])
    work = eoshift(a, 1, dim=2) - eoshift(a, -1, dim=2)
    call expect(all(out == cshift(work, -1, 1) + 2*work + cshift(work, 1, 1)))
    bell = exp(-[0.5, 0.0, 0.5])
    call gs_filter('gaussian', a, out, sigma=[0, 1], radius=1, mode='wrap')
    work = bell(1)*cshift(a, -1, 2) + bell(2)*a + bell(3)*cshift(a, 1, 2)
    call expect(all(abs(sum(bell)*out - work) < 1e-4))

    call test('a filter refuses a setting that is missing, or that it does not take')
    call gs_filter('gaussian', a, out, stat=stat, errmsg=errmsg)
    call refused(GSH_INVALID_ARGUMENT, 'needs sigma')
    call gs_filter('median', a, out, size=3, rank=0, stat=stat, errmsg=errmsg)
    call refused(GSH_INVALID_ARGUMENT, 'takes no rank')
    call gs_filter('uniform', a, out, size=[1, 2, 3], stat=stat, errmsg=errmsg)
    call refused(GSH_SHAPE_MISMATCH, 'size must be one value, or one for each of 2')
    call gs_filter('laplace', a, out, dim=3, stat=stat, errmsg=errmsg)
    call refused(GSH_OUT_OF_RANGE, 'dim is 3')

    call test('zoom, shift and rotate follow the dimensions')
    call gs_rotate(a, 90, turned, order=1)
    call expect(all(turned(7:1:-1, :) == transpose(a)))
    call gs_shift(a, [1, -2], out, order=1, mode='grid-wrap')
    call expect(all(out == cshift(cshift(a, -1, 1), 2, 2)))
    call gs_zoom(a, tall, order=0, mode='nearest', grid_mode=.true.)
    call expect(all(tall(1::2, :) == a) .and. all(tall(2::2, :) == a))
    call gs_spline_filter(a, out, dim=2, mode='grid-wrap')
    call expect(all(abs(cshift(out, -1, 2) + 4*out + cshift(out, 1, 2) - 6*a) < 1e-3))
end subroutine
