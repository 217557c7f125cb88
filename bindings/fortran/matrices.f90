! Sparse matrices in compressed rows.
module gpushim_matrices
    use, intrinsic :: iso_c_binding, only: c_loc
    use, intrinsic :: iso_fortran_env, only: int64, real64
    use gpushim_errors
    use gpushim_handles
    use gpushim_operands
    use gpushim_placing
    use gpushim_raw
    use gpushim_settings
    use gpushim_text
    implicit none
    private
    public :: gs_csr, gs_multiply

contains

    ! Row i is data(k) in column indices(k), for k from indptr(i) to indptr(i + 1) - 1. `shape` is
    ! (rows, columns), by default square. With base 0, indptr and indices count from 0.
    type(gs_matrix) function gs_csr(data, indices, indptr, shape, base, label, device, stream, &
            stat, errmsg) result(matrix)
        type(*), intent(in), target :: data(..), indices(..), indptr(..)
        type(*), intent(in), target, optional :: shape(..)
        integer, intent(in), optional :: base
        character(*), intent(in), optional :: label
        type(gs_device), intent(in), optional :: device
        type(gs_stream), intent(in), optional :: stream
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        character(:), allocatable, target :: c_label
        integer(int64), allocatable :: extents(:)
        type(gsh_view) :: values, columns, offsets
        type(gsh_csr_desc) :: desc
        type(gsh_stream) :: queue
        matrix%handle = gsh_csr()
        values = view_of(o, 'data', data)
        columns = view_of(o, 'indices', indices)
        offsets = view_of(o, 'indptr', indptr)
        extents = spread(max(offsets%shape(1) - 1, 0_int64), 1, 2)
        if (present(shape)) call read_integers(o, 'shape', shape, extents)
        if (size(extents) /= 2) call refuse(o, GSH_SHAPE_MISMATCH, &
            'shape is ('//spelled(extents)//'), but must be (rows, columns)')
        desc%base = 1
        if (present(base)) desc%base = base
        call to_c(o, 'label', label, c_label)
        desc%label = c_loc(c_label)
        queue = queue_for(o, [values, columns, offsets], device, stream)
        if (ok(o)) call check(o, gsh_csr_create(queue, extents(1), extents(2), offsets, columns, &
                                                values, desc, matrix%handle))
        call report(o, stat, errmsg)
    end function

    ! y = alpha A x + beta y, where by default alpha is 1 and beta is 0.
    subroutine gs_multiply(matrix, x, y, alpha, beta, stream, stat, errmsg)
        type(gs_matrix), intent(in) :: matrix
        type(*), intent(in), target :: x(..)
        type(*), intent(inout), target :: y(..)
        type(*), intent(in), target, optional :: alpha(..), beta(..)
        type(gs_stream), intent(in), optional :: stream
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_view) :: source, target
        type(gsh_stream) :: queue
        real(real64) :: a, b
        source = view_of(o, 'x', x)
        target = view_of(o, 'y', y)
        a = 1
        b = 0
        if (present(alpha)) a = real_of(o, 'alpha', alpha)
        if (present(beta)) b = real_of(o, 'beta', beta)
        queue = queue_on(o, matrix, stream)
        if (ok(o)) call check(o, gsh_csr_multiply(queue, matrix%handle, a, source, b, target))
        call report(o, stat, errmsg)
    end subroutine
end module
