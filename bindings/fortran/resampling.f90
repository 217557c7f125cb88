! Resampling, with subscripts that count from 1 on both sides of a map.
module gpushim_resampling
    use, intrinsic :: ieee_arithmetic, only: ieee_is_finite
    use, intrinsic :: iso_fortran_env, only: int32, int64, real64
    use gpushim_errors
    use gpushim_handles
    use gpushim_operands
    use gpushim_placing
    use gpushim_raw
    use gpushim_settings
    use gpushim_text
    implicit none
    private
    public :: gs_resample, gs_affine_transform, gs_map_coordinates

    type(choice), parameter :: modes(*) = [choice('constant', GSH_EXTEND_CONSTANT), &
        choice('grid-constant', GSH_EXTEND_GRID_CONSTANT), choice('nearest', GSH_EXTEND_NEAREST), &
        choice('mirror', GSH_EXTEND_MIRROR), choice('reflect', GSH_EXTEND_REFLECT), &
        choice('grid-mirror', GSH_EXTEND_REFLECT), choice('wrap', GSH_EXTEND_WRAP), &
        choice('grid-wrap', GSH_EXTEND_GRID_WRAP)]

    integer(int32), parameter :: cubic = 3

contains

    ! C refuses the others too, but a program may trap the arithmetic that comes before.
    subroutine read_finite(o, what, given, values)
        type(outcome), intent(inout) :: o
        character(*), intent(in) :: what
        type(*), intent(in), target :: given(..)
        real(real64), allocatable, intent(out) :: values(:)
        call read_reals(o, what, given, values)
        if (all(ieee_is_finite(values))) return
        call refuse(o, GSH_INVALID_ARGUMENT, what//' has a NaN or an infinity; it must be finite')
        values = 0
    end subroutine

    subroutine check_homogeneous(o, matrix, rows, extents, has_offset)
        type(outcome), intent(inout) :: o
        real(real64), intent(in) :: matrix(:, :)
        integer(int32), intent(in) :: rows
        integer(int64), intent(in) :: extents(:)
        logical, intent(in) :: has_offset
        if (has_offset) call refuse(o, GSH_INVALID_ARGUMENT, &
            'a homogeneous matrix holds its own offset; leave offset out')
        if (ok(o) .and. size(matrix, 1) > rows) call check(o, &
            gsh_affine_check_last_row(size(extents, kind=int32), matrix(rows + 1, :), extents))
    end subroutine

    ! Gives the map as C takes it: from 0, with the axes reversed, and row by row. `extents`
    ! are the output's.
    subroutine read_map(o, matrix, offset, rows, columns, extents, linear, shift)
        type(outcome), intent(inout) :: o
        type(*), intent(in), target :: matrix(..)
        type(*), intent(in), target, optional :: offset(..)
        integer(int32), intent(in) :: rows, columns
        integer(int64), intent(in) :: extents(columns)
        real(real64), intent(out) :: linear(columns, rows), shift(rows)
        real(real64), allocatable :: values(:)
        real(real64), allocatable :: whole(:, :)
        real(real64) :: given(rows, columns)
        type(gsh_view) :: view
        integer :: i
        view = view_of(o, 'matrix', matrix)
        call read_finite(o, 'matrix', matrix, values)
        given = 0
        shift = 0
        if (view%ndim == 1 .and. size(values) == rows .and. rows == columns) then
            do i = 1, rows
                given(i, i) = values(i)
            end do
        else if (ok(o) .and. view%ndim == 2 .and. all(view%shape(:2) == [columns, rows])) then
            given = reshape(values, [rows, columns])
        else if (ok(o) .and. view%ndim == 2 .and. view%shape(1) == columns + 1 .and. &
                 any(view%shape(2) == [rows, rows + 1])) then
            whole = reshape(values, view%shape(2:1:-1))
            call check_homogeneous(o, whole, rows, extents, present(offset))
            given = whole(:rows, :columns)
            shift = whole(:rows, columns + 1)
        else
            call refuse(o, GSH_SHAPE_MISMATCH, 'matrix has shape ('//spelled(shape_of(view))// &
                        '), but must be a diagonal, homogeneous or ('// &
                        spelled(shape(given, int64))// &
                        '): a row for each dimension of the input, and a column for each of out')
        end if
        shift = shift + (sum(given, 2) - 1)
        if (present(offset)) then
            call read_finite(o, 'offset', offset, values)
            if (size(values) == 1) values = spread(values(1), 1, rows)
            if (size(values) /= rows) call refuse(o, GSH_SHAPE_MISMATCH, &
                'offset must be one number or '//spelled([int(rows, int64)]))
            if (ok(o)) shift = shift + values
        end if
        linear = transpose(given(rows:1:-1, columns:1:-1))
        shift = shift(rows:1:-1)
    end subroutine

    ! out(i) = a(matmul(matrix, i) + offset), with the texture's filter and address modes.
    subroutine gs_resample(texture, matrix, out, offset, stream, stat, errmsg)
        type(gs_texture), intent(in) :: texture
        type(*), intent(in), target :: matrix(..)
        type(*), intent(inout), target :: out(..)
        type(*), intent(in), target, optional :: offset(..)
        type(gs_stream), intent(in), optional :: stream
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        real(real64) :: linear(GSH_MAX_NDIM**2), shift(GSH_MAX_NDIM)
        type(gsh_texture_info) :: info
        type(gsh_view) :: target
        type(gsh_stream) :: queue
        call check(o, gsh_texture_get_info(texture%handle, info))
        target = view_of(o, 'out', out)
        call read_map(o, matrix, offset, info%ndim, info%ndim, target%shape(info%ndim:1:-1), &
                      linear, shift)
        queue = queue_on(o, info%device, stream)
        if (ok(o)) call check(o, gsh_texture_resample(queue, texture%handle, linear, shift, target))
        call report(o, stat, errmsg)
    end subroutine

    subroutine read_settings(o, order, mode, cval, prefilter, degree, desc)
        type(outcome), intent(inout) :: o
        integer, intent(in), optional :: order
        character(*), intent(in), optional :: mode
        type(*), intent(in), target, optional :: cval(..)
        logical, intent(in), optional :: prefilter
        integer(int32), intent(out) :: degree
        type(gsh_resample_desc), intent(out) :: desc
        real(real64), allocatable :: parts(:)
        degree = cubic
        if (present(order)) degree = order
        desc%mode = choose(o, 'mode', mode, modes)
        if (present(prefilter)) then
            if (.not. prefilter) desc%flags = GSH_RESAMPLE_NO_PREFILTER
        end if
        if (.not. present(cval)) return
        if (rank(cval) /= 0) call refuse(o, GSH_SHAPE_MISMATCH, 'cval must be one number')
        call read_reals(o, 'cval', cval, parts, parts=.true.)
        if (ok(o)) desc%cval(:size(parts)) = parts
        if (is_rounded(o, 'cval', cval)) desc%cval_magnitude = abs(integer_of(o, 'cval', cval))
    end subroutine

    ! out(i) = input(matmul(matrix, i) + offset), exactly. The settings are scipy.ndimage's.
    subroutine gs_affine_transform(input, matrix, out, offset, order, mode, cval, prefilter, &
            device, stream, stat, errmsg)
        type(*), intent(in), target :: input(..), matrix(..)
        type(*), intent(inout), target :: out(..)
        type(*), intent(in), target, optional :: offset(..), cval(..)
        integer, intent(in), optional :: order
        character(*), intent(in), optional :: mode
        logical, intent(in), optional :: prefilter
        type(gs_device), intent(in), optional :: device
        type(gs_stream), intent(in), optional :: stream
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        real(real64) :: linear(GSH_MAX_NDIM**2), shift(GSH_MAX_NDIM)
        type(gsh_resample_desc) :: desc
        type(gsh_view) :: source, target
        type(gsh_stream) :: queue
        integer(int32) :: degree
        source = view_of(o, 'input', input)
        target = view_of(o, 'out', out)
        call read_map(o, matrix, offset, source%ndim, target%ndim, shape_of(target), linear, shift)
        call read_settings(o, order, mode, cval, prefilter, degree, desc)
        queue = queue_for(o, [source, target], device, stream)
        if (ok(o)) call check(o, &
            gsh_view_affine_transform(queue, source, linear, shift, degree, desc, target))
        call report(o, stat, errmsg)
    end subroutine

    ! out(i) = input(coordinates(i, 1), coordinates(i, 2), ...), where i may be several subscripts.
    subroutine gs_map_coordinates(input, coordinates, out, order, mode, cval, prefilter, device, &
            stream, stat, errmsg)
        type(*), intent(in), target :: input(..), coordinates(..)
        type(*), intent(inout), target :: out(..)
        integer, intent(in), optional :: order
        character(*), intent(in), optional :: mode
        type(*), intent(in), target, optional :: cval(..)
        logical, intent(in), optional :: prefilter
        type(gs_device), intent(in), optional :: device
        type(gs_stream), intent(in), optional :: stream
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_resample_desc) :: desc
        type(gsh_view) :: source, points, target
        type(gsh_stream) :: queue
        integer(int32) :: degree
        source = view_of(o, 'input', input)
        points = view_of(o, 'coordinates', coordinates)
        target = view_of(o, 'out', out)
        ! C takes the input's axes in the other order.
        points%offset = points%offset + max(points%shape(1) - 1, 0_int64)*points%strides(1)
        points%strides(1) = -points%strides(1)
        call read_settings(o, order, mode, cval, prefilter, degree, desc)
        desc%flags = ior(desc%flags, GSH_RESAMPLE_ONE_BASED)
        queue = queue_for(o, [source, points, target], device, stream)
        if (ok(o)) call check(o, &
            gsh_view_map_coordinates(queue, source, points, degree, desc, target))
        call report(o, stat, errmsg)
    end subroutine
end module
