subroutine test_algorithms()
    use, intrinsic :: ieee_arithmetic, only: ieee_is_nan, ieee_quiet_nan, ieee_value
    use checks
    implicit none
    integer, parameter :: keys(6) = [30, 10, 20, 10, -5, 30]
    type(gs_buffer) :: buffer, result
    integer(int64) :: indices(6), total
    integer :: work(6), table(2, 6)
    integer(int32) :: narrow(6)

    call test('a sort works in place, on a buffer or on a row of a host array')
    buffer = gs_upload(keys)
    call gs_sort(buffer, descending=.true.)
    call gs_download(buffer, work)
    call expect(all(work == [30, 30, 20, 10, 10, -5]))
    call gs_release(buffer)
    table = spread(keys, 1, 2)
    call gs_sort(table(2, 6:1:-1))
    call expect(all(table(2, :) == work) .and. all(table(1, :) == keys))
    call gs_sort(work(:0))
    block
        real :: x(3)
        x = [ieee_value(1.0, ieee_quiet_nan), 2.0, 1.0]
        call gs_sort(x)
        call expect(all(x(:2) == [1, 2]) .and. ieee_is_nan(x(3)))
    end block

    call test('values move with their keys, stably')
    table(1, :) = keys
    table(2, :) = [1, 2, 3, 4, 5, 6]
    call gs_sort_by_key(table(1, :), table(2, :))
    call expect(all(table(1, :) == [-5, 10, 10, 20, 30, 30]))
    call expect(all(table(2, :) == [5, 2, 4, 3, 1, 6]))

    call test('indices from sorting and searching count from 1')
    call gs_argsort(keys, indices)
    call expect(all(indices == [5, 2, 4, 3, 1, 6]))
    call gs_searchsorted([10, 20, 20, 30], keys, indices)
    call expect(all(indices == [4, 1, 2, 1, 1, 4]))
    call gs_searchsorted([10, 20, 20, 30], keys, indices, side='right')
    call expect(all(indices == [5, 2, 4, 2, 1, 5]))
    call gs_searchsorted([30, 20, 10], 15, total, descending=.true.)
    call expect(total == 3)
    call gs_argsort(keys, narrow, stat=stat, errmsg=errmsg)
    call refused(GSH_TYPE_MISMATCH, 'int64')

    call test('running sums and differences undo each other')
    call gs_cumsum(keys, indices)
    call expect(all(indices == [30, 40, 60, 70, 65, 95]))
    call gs_cumsum(keys, work, exclusive=.true.)
    call expect(all(work == [0, 30, 40, 60, 70, 65]))
    call gs_adjacent_difference(int(indices), work)
    call expect(all(work == keys))
    call gs_diff(keys, work(:5))
    call expect(all(work(:5) == keys(2:) - keys(:5)))
    call gs_diff(keys, work(:4), n=2)
    call expect(all(work(:4) == keys(3:) - 2*keys(2:5) + keys(:4)))

    call test('reductions agree with the intrinsics, on the host or on the device')
    block
        real(real64) :: a(7, 5), x
        a = reshape(ramp(35), shape(a)) - 9
        call gs_sum(keys, total)
        call expect(total == sum(keys))
        call gs_min(a(2:, :), x)
        call expect(x == minval(a(2:, :)))
        call gs_max(a(:, :4), x)
        call expect(x == maxval(a(:, :4)))
        call gs_norm(a, x)
        call expect(abs(x - norm2(a)) < 1d-12)
        buffer = gs_upload(a)
        result = gs_empty([integer ::], 'float64')
        call gs_dot(buffer, a(7:1:-1, :), result)
        call gs_download(result, x)
        call expect(x == sum(a*a(7:1:-1, :)))
        call gs_release(result)
        call gs_release(buffer)
        call gs_sum(a(:0, :), x)
        call expect(x == 0)
    end block
end subroutine
