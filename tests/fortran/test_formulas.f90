subroutine test_formulas()
    use checks
    implicit none
    real :: a(4, 3), b(4, 3), got(4, 3), x
    type(gs_buffer) :: buffer, result
    type(gs_graph) :: graph
    a = reshape(ramp(12), shape(a)) - 5
    b = a(4:1:-1, :)**2

    call test('a formula takes buffers, sections, expressions and scalars by name')
    buffer = gs_upload(a)
    call gs_evaluate('a*b + 2', got, buffer, b)
    call expect(all(got == a*b + 2))
    call gs_evaluate('z*x + y - n  ', got, x=a(:, 3:1:-1), y=b + 1, z=0.5d0, n=3)
    call expect(all(got == 0.5*a(:, 3:1:-1) + b - 2))
    call gs_evaluate('where(a > t, a, v)', buffer, a=buffer, t=0, v=ramp(4))
    call gs_download(buffer, got)
    call expect(all(got == merge(a, spread(ramp(4), 2, 3), a > 0)))
    call gs_evaluate('sum((a - b)**2)', x, a, b)
    call expect(x == sum((a - b)**2))
    call gs_release(buffer)

    call test('scalars of every type keep their values')
    block
        integer(int64) :: long(1)
        complex :: z(2)
        call gs_evaluate('a + n', long, a=[1_int64], n=huge(long) - 1)
        call expect(long(1) == huge(long))
        call gs_evaluate('where(f, a*z, 0)', z, a=[1., 2.], z=(1., -2.), f=.true._c_bool)
        call expect(all(z == [(1, -2), (2, -4)]))
    end block

    call test('a bad formula is refused with shapes in our order, and writes nothing')
    got = 7
    call gs_evaluate('a + rho', got, a, stat=stat, errmsg=errmsg)
    call refused(GSH_NOT_FOUND, 'rho')
    call gs_evaluate('a + b', got, a, b(:2, :), stat=stat, errmsg=errmsg)
    call refused(GSH_SHAPE_MISMATCH, '(2, 3)')
    call gs_evaluate('a + q', got, a, q=buffer, stat=stat, errmsg=errmsg)
    call refused(GSH_INVALID_HANDLE, 'q is a buffer')
    call expect(all(got == 7))

    call test('a graph replays a formula, with the scalars that it was given')
    buffer = gs_upload(a)
    graph = gs_graph()
    x = 2
    call gs_add_formula(graph, 'k*a + 1', buffer, a=buffer, k=x)
    x = 100
    call gs_run(graph)
    call gs_run(graph)
    call gs_download(buffer, got)
    call expect(all(got == 4*a + 3))
    call gs_release(graph)
    call gs_release(buffer)

    call test('reductions along a dimension agree with the intrinsics')
    block
        real :: rows(4), columns(3), one(1)
        integer(int64) :: places(3), place
        integer(int32) :: small(3)
        logical(c_bool) :: flags(3)
        call gs_sum(a, rows, dim=2)
        call expect(all(rows == sum(a, 2)))
        call gs_prod(a, columns, dim=1)
        call expect(all(columns == product(a, 1)))
        call gs_min(b, rows, dim=2)
        call expect(all(rows == minval(b, 2)))
        call gs_max(b, columns, dim=1)
        call expect(all(columns == maxval(b, 1)))
        call gs_norm(a, columns, dim=1)
        call expect(all(abs(columns - norm2(a, 1)) < 1e-5))
        call gs_mean(a, columns, dim=1)
        call expect(all(columns == sum(a, 1)/4))
        call gs_var(a, columns, dim=1)
        call expect(all(columns == 1.25))
        call gs_std(a, rows, dim=2, ddof=1)
        call expect(all(rows == 4))
        call gs_any(logical(a > 0, c_bool), flags, dim=1)
        call expect(logical(all(flags .eqv. any(a > 0, 1))))
        call gs_all(logical(a > 0, c_bool), flags, dim=1)
        call expect(logical(all(flags .eqv. all(a > 0, 1))))
        call gs_argmin(b, places, dim=1)
        call expect(all(places == minloc(b, 1)))
        call gs_argmax(b, place)
        call expect(place == maxloc(reshape(b, [12]), 1))
        call gs_sum(a, one)
        call gs_sum(2.5, x)
        call expect(one(1) == sum(a) .and. x == 2.5)
        result = gs_empty([4], 'float32')
        call gs_mean(a, result, dim=2)
        call gs_download(result, rows)
        call expect(all(rows == a(:, 2)))
        call gs_release(result)
        call gs_sum(int(a), small, dim=1, stat=stat, errmsg=errmsg)
        call refused(GSH_TYPE_MISMATCH, 'must be int64')
        call gs_sum(a, rows, dim=3, stat=stat, errmsg=errmsg)
        call refused(GSH_OUT_OF_RANGE, '3')
        call gs_sum(a, rows, dim=0, stat=stat, errmsg=errmsg)
        call refused(GSH_OUT_OF_RANGE, '0')
    end block

    call test('differences go along a dimension')
    call gs_diff(b, got(:3, :), dim=1)
    call expect(all(got(:3, :) == b(2:, :) - b(:3, :)))
    call gs_diff(b, got(:, :1), n=2, dim=2)
    call expect(all(got(:, 1) == b(:, 3) - 2*b(:, 2) + b(:, 1)))
    call gs_diff(b, got, dim=3, stat=stat, errmsg=errmsg)
    call refused(GSH_OUT_OF_RANGE, 'dim is 3, but the shape is (4, 3)')
end subroutine
