! Fields in place of vectors, and the order in which messages give shapes.
subroutine test_fields()
    use checks
    implicit none
    integer, parameter :: n = 24
    type(gs_matrix) :: matrix
    type(gs_solver) :: solver
    type(gs_operator) :: jacobi
    type(gs_buffer) :: field, inner
    type(gs_array) :: array
    type(gs_texture) :: texture
    type(gsh_solve_report) :: report
    real(real64) :: exact(2, 3, 4), b(2, 3, 4), x(2, 3, 4), haloed(0:3, 0:4, 0:5), line(n)
    real(real32) :: image(5, 3), other(3, 5), found(5)
    integer :: i

    call conclude()
    ! Row i has 2 + i on the diagonal, and 1 in the next column, or for the last row the first.
    matrix = gs_csr(real([(2 + i, 1, i=1, n)], real64), [(i, mod(i, n) + 1, i=1, n)], &
                    [(2*i + 1, i=0, n)])
    line = [(i*i, i=1, n)]
    exact = reshape(line, shape(exact))
    b = reshape([(2 + i, i=1, n)]*line + cshift(line, 1), shape(b))
    solver = gs_solver(matrix, 'gmres', rtol=1e-13)
    jacobi = gs_preconditioner(matrix, 'jacobi')

    call test('a solve takes fields of any rank, in array element order')
    call gs_solve(solver, b, x)
    call expect(all(abs(x - exact) < 1e-8))
    call gs_solve(solver, b, line, x0=reshape(exact, [6, 4]), report=report)
    call expect(all(line == [exact]) .and. report%iterations == 0)

    call test('a solve takes sections, and leaves what is around them')
    haloed = -1
    haloed(1:2, 1:3, 4:1:-1) = b
    call gs_solve(solver, haloed(1:2, 1:3, 4:1:-1), haloed(1:2, 1:3, 1:4))
    call expect(all(abs(haloed(1:2, 1:3, 1:4) - exact) < 1e-8))
    call expect(count(haloed == -1) == size(haloed) - n)
    field = gs_zeros(shape(haloed), 'float64')
    inner = gs_section(field, [2, 2, 2], [3, 4, 5])
    call gs_copy_from(inner, b)
    call gs_solve(solver, inner, inner)
    call gs_download(field, haloed)
    call expect(all(abs(haloed(1:2, 1:3, 1:4) - exact) < 1e-8) .and. count(haloed /= 0) == n)
    call gs_release(field)

    call test('products and operators take fields too')
    haloed = 1
    call gs_multiply(matrix, exact, haloed(1:2, 1:3, 1:4), beta=2)
    call expect(all(haloed(1:2, 1:3, 1:4) == b + 2) .and. count(haloed /= 1) == n)
    call gs_apply(jacobi, haloed(1:2, 1:3, 1:4), x(:, :, 4:1:-1))
    call expect(all(abs([x(:, :, 4:1:-1)]*[(2 + i, i=1, n)] - [b + 2]) < 1e-8))

    call test('a field of another size, or a transposed one, is refused')
    call gs_solve(solver, b(:, :, :3), line, stat=stat, errmsg=errmsg)
    call refused(GSH_SHAPE_MISMATCH, 'b has shape (2, 3, 3), but must have 24 elements')
    call gs_solve(solver, reshape(b, [4, 3, 2]), x, stat=stat, errmsg=errmsg)
    call refused(GSH_SHAPE_MISMATCH, 'b has shape (4, 3, 2), but x has (2, 3, 4)')

    call test('messages give shapes, axes and subscripts as Fortran does')
    image = 0
    field = gs_upload(image)
    call gs_download(field, other, stat=stat, errmsg=errmsg)
    call expect(index(errmsg, '(5, 3)') > 0 .and. index(errmsg, 'order') == 0, errmsg)
    call gs_cumsum(image, other(:, :2), dim=1, stat=stat, errmsg=errmsg)
    call refused(GSH_SHAPE_MISMATCH, 'out has shape (3, 2), but must have shape (5, 3)')
    array = gs_array(image)
    call gs_copy_from(array, image(:2, :1), origin=[5, 2], stat=stat, errmsg=errmsg)
    call refused(GSH_OUT_OF_RANGE, 'shape (2, 1) at (5, 2) leaves an array of shape (5, 3)')
    texture = gs_texture(array)
    call gs_sample(texture, other, found, stat=stat, errmsg=errmsg)
    call refused(GSH_SHAPE_MISMATCH, 'shape (3, 5), but a plain 2D texture takes (2, n)')
    call gs_map_coordinates(image, image, found, stat=stat, errmsg=errmsg)
    call refused(GSH_SHAPE_MISMATCH, 'a column of points for each axis of input, as in (n, 2)')
    call gs_release(array)
    array = gs_array(image, kind='cubemap', stat=stat, errmsg=errmsg)
    call refused(GSH_SHAPE_MISMATCH, 'the shape (n, n, 6), not shape (5, 3)')
    array = gs_empty_array([10000000, 2, 3], 'int8', stat=stat, errmsg=errmsg)
    call expect(index(errmsg, '(10000000, 2, 3)') > 0, errmsg)
    call refused(GSH_OUT_OF_RANGE, 'along axis 1 ')
    call gs_release(texture)
    call gs_release(field)

    call conclude()
    call gs_release(jacobi)
    call gs_release(solver)
    call gs_release(matrix)
end subroutine
