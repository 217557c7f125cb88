! Resampling, with subscripts that count from 1 on both sides of a map.
module gpushim_resampling
    use, intrinsic :: iso_fortran_env, only: int32, int64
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
        type(gsh_view) :: linear, target
        type(gsh_view), allocatable :: shift
        type(gsh_stream) :: queue
        linear = view_of(o, 'matrix', matrix)
        if (present(offset)) shift = view_of(o, 'offset', offset)
        target = view_of(o, 'out', out)
        queue = queue_on(o, texture, stream)
        if (ok(o)) call check(o, &
            gsh_texture_transform(queue, texture%handle, linear, shift, GSH_AXES_FORTRAN, target))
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
        type(gsh_number) :: number
        degree = cubic
        if (present(order)) degree = order
        desc%mode = choose(o, 'mode', mode, modes)
        if (present(prefilter)) then
            if (.not. prefilter) desc%flags = GSH_RESAMPLE_NO_PREFILTER
        end if
        if (.not. present(cval)) return
        number = number_of(o, 'cval', cval)
        if (ok(o)) call check(o, gsh_resample_set_cval(desc, number))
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
        type(gsh_resample_desc) :: desc
        type(gsh_view) :: source, linear, target
        type(gsh_view), allocatable :: shift
        type(gsh_stream) :: queue
        integer(int32) :: degree
        source = view_of(o, 'input', input)
        target = view_of(o, 'out', out)
        linear = view_of(o, 'matrix', matrix)
        if (present(offset)) shift = view_of(o, 'offset', offset)
        call read_settings(o, order, mode, cval, prefilter, degree, desc)
        queue = queue_for(o, [source, target], device, stream)
        if (ok(o)) call check(o, gsh_view_transform(queue, source, linear, shift, &
                                                    GSH_AXES_FORTRAN, degree, desc, target))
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
