! Sparse matrices in compressed rows.
module gpushim_matrices
    use, intrinsic :: iso_c_binding, only: c_loc
    use, intrinsic :: iso_fortran_env, only: int64, real64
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
    public :: gs_csr, gs_multiply

contains

    ! Row i is data(k) in column indices(k), for k from indptr(i) to indptr(i + 1) - 1. `shape` is
    ! (rows, columns), by default square. With base 0, indptr and indices count from 0. With `comm`,
    ! these are this rank's rows, and the columns are those of the whole matrix.
    type(gs_matrix) function gs_csr(data, indices, indptr, shape, base, label, device, stream, &
            stat, errmsg, comm) result(matrix)
        type(*), intent(in), target :: data(..), indices(..), indptr(..)
        type(*), intent(in), target, optional :: shape(..)
        class(*), intent(in), optional :: base
        character(*), intent(in), optional :: label
        type(gs_device), intent(in), optional :: device
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(gs_communicator), intent(in), optional :: comm
        type(outcome) :: o
        character(:), allocatable, target :: c_label
        integer(int64), allocatable :: extents(:)
        type(gsh_view) :: values, columns, offsets
        type(gsh_csr_desc) :: desc
        type(gsh_stream) :: queue
        type(gs_communicator) :: ranks
        type(gsh_communicator) :: begun
        matrix = gs_matrix()
        ranks = given_ranks(o, comm)
        begun = begin_together(o, ranks)
        desc%communicator = ranks%handle
        if (present(comm) .and. .not. present(shape)) call refuse(o, GSH_INVALID_ARGUMENT, &
            'with comm, shape must be given, as (this rank''s rows, all columns)')
        values = view_of(o, 'data', data)
        columns = view_of(o, 'indices', indices)
        offsets = view_of(o, 'indptr', indptr)
        extents = spread(max(offsets%shape(1) - 1, 0_int64), 1, 2)
        if (present(shape)) call read_integers(o, 'shape', shape, extents)
        if (size(extents) /= 2) call refuse(o, GSH_SHAPE_MISMATCH, &
            'shape is ('//spelled(extents)//'), but must be (rows, columns)')
        desc%base = 1
        if (present(base)) desc%base = int32_of(o, 'base', base)
        call to_c(o, 'label', label, c_label)
        desc%label = c_loc(c_label)
        queue = queue_for(o, [values, columns, offsets], device, stream)
        if (ok(o)) call check(o, gsh_csr_create(queue, extents(1), extents(2), offsets, columns, &
                                                values, desc, matrix%handle))
        call end_together(o, begun)
        if (ok(o)) then
            matrix%ranks = hold_ranks(ranks)
        else if (gsh_csr_release(matrix%handle) == GSH_OK) then
            matrix%handle%id = 0
        end if
        call report(o, stat, errmsg)
    end function

    ! y = alpha A x + beta y, where by default alpha is 1 and beta is 0.
    subroutine gs_multiply(matrix, x, y, alpha, beta, stream, stat, errmsg)
        type(gs_matrix), intent(in) :: matrix
        type(*), intent(in), target :: x(..)
        type(*), intent(inout), target :: y(..)
        type(*), intent(in), target, optional :: alpha(..), beta(..)
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_view) :: source, target
        type(gsh_stream) :: queue
        type(gsh_communicator) :: begun
        real(real64) :: a, b
        begun = begin_together(o, matrix%ranks)
        source = field_of(o, 'x', x)
        target = field_of(o, 'y', y)
        a = 1
        b = 0
        if (present(alpha)) a = real_of(o, 'alpha', alpha)
        if (present(beta)) b = real_of(o, 'beta', beta)
        queue = queue_on(o, matrix, stream)
        if (ok(o)) call check(o, gsh_csr_multiply(queue, matrix%handle, a, source, b, target))
        call end_together(o, begun)
        call report(o, stat, errmsg)
    end subroutine
end module
