! Resampling, with subscripts that count from 1 on both sides of a map.
module gpushim_resampling
    use, intrinsic :: iso_fortran_env, only: int32, int64, real64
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
    public :: gs_resample, gs_affine_transform, gs_map_coordinates, extend_modes
    public :: gs_zoom, gs_shift, gs_rotate, gs_spline_filter

    type(choice), parameter :: extend_modes(*) = [choice('constant', GSH_EXTEND_CONSTANT), &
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
        class(*), intent(inout), optional :: stat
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

    subroutine read_settings(o, order, mode, cval, prefilter, progress, degree, desc)
        type(outcome), intent(inout) :: o
        class(*), intent(in), optional :: order
        character(*), intent(in), optional :: mode
        type(*), intent(in), target, optional :: cval(..)
        class(*), intent(in), optional :: prefilter, progress
        integer(int32), intent(out) :: degree
        type(gsh_resample_desc), intent(out) :: desc
        type(gsh_number) :: number
        degree = cubic
        if (present(order)) degree = int32_of(o, 'order', order)
        desc%mode = choose(o, 'mode', mode, extend_modes)
        desc%progress_bar = merge(1_int32, 0_int32, is_set(o, 'progress', progress))
        if (present(prefilter)) then
            if (.not. is_set(o, 'prefilter', prefilter)) desc%flags = GSH_RESAMPLE_NO_PREFILTER
        end if
        if (.not. present(cval)) return
        number = number_of(o, 'cval', cval)
        if (ok(o)) call check(o, gsh_resample_set_cval(desc, number))
    end subroutine

    ! out(i) = input(matmul(matrix, i) + offset), exactly. The settings are scipy.ndimage's.
    subroutine gs_affine_transform(input, matrix, out, offset, order, mode, cval, prefilter, &
            device, stream, stat, errmsg, progress)
        type(*), intent(in), target :: input(..), matrix(..)
        type(*), intent(inout), target :: out(..)
        type(*), intent(in), target, optional :: offset(..), cval(..)
        class(*), intent(in), optional :: order
        character(*), intent(in), optional :: mode
        class(*), intent(in), optional :: prefilter, progress
        type(gs_device), intent(in), optional :: device
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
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
        call read_settings(o, order, mode, cval, prefilter, progress, degree, desc)
        queue = queue_for(o, [source, target], device, stream)
        if (ok(o)) call check(o, gsh_view_transform(queue, source, linear, shift, &
                                                    GSH_AXES_FORTRAN, degree, desc, target))
        call report(o, stat, errmsg)
    end subroutine

    ! out(i) = input(coordinates(i, 1), coordinates(i, 2), ...), where i may be several subscripts.
    subroutine gs_map_coordinates(input, coordinates, out, order, mode, cval, prefilter, device, &
            stream, stat, errmsg, progress)
        type(*), intent(in), target :: input(..), coordinates(..)
        type(*), intent(inout), target :: out(..)
        class(*), intent(in), optional :: order
        character(*), intent(in), optional :: mode
        type(*), intent(in), target, optional :: cval(..)
        class(*), intent(in), optional :: prefilter, progress
        type(gs_device), intent(in), optional :: device
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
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
        call read_settings(o, order, mode, cval, prefilter, progress, degree, desc)
        desc%flags = ior(desc%flags, GSH_RESAMPLE_ONE_BASED)
        queue = queue_for(o, [source, points, target], device, stream)
        if (ok(o)) call check(o, &
            gsh_view_map_coordinates(queue, source, points, degree, desc, target))
        call report(o, stat, errmsg)
    end subroutine

    ! Stretches each dimension of `input` to the extent that it has in `out`.
    subroutine gs_zoom(input, out, order, mode, cval, prefilter, grid_mode, progress, device, &
            stream, stat, errmsg)
        type(*), intent(in), target :: input(..)
        type(*), intent(inout), target :: out(..)
        type(*), intent(in), target, optional :: cval(..)
        class(*), intent(in), optional :: order
        character(*), intent(in), optional :: mode
        class(*), intent(in), optional :: prefilter, grid_mode, progress
        type(gs_device), intent(in), optional :: device
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_resample_desc) :: desc
        type(gsh_view) :: source, target
        type(gsh_stream) :: queue
        integer(int32) :: degree
        source = view_of(o, 'input', input)
        target = view_of(o, 'out', out)
        call read_settings(o, order, mode, cval, prefilter, progress, degree, desc)
        if (is_set(o, 'grid_mode', grid_mode)) desc%flags = ior(desc%flags, GSH_RESAMPLE_GRID_MODE)
        queue = queue_for(o, [source, target], device, stream)
        if (ok(o)) call check(o, gsh_view_zoom(queue, source, degree, desc, target))
        call report(o, stat, errmsg)
    end subroutine

    ! out(i) = input(i - shift), where `shift` is one number, or one for each dimension.
    subroutine gs_shift(input, shift, out, order, mode, cval, prefilter, progress, device, stream, &
            stat, errmsg)
        type(*), intent(in), target :: input(..), shift(..)
        type(*), intent(inout), target :: out(..)
        type(*), intent(in), target, optional :: cval(..)
        class(*), intent(in), optional :: order
        character(*), intent(in), optional :: mode
        class(*), intent(in), optional :: prefilter, progress
        type(gs_device), intent(in), optional :: device
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_resample_desc) :: desc
        type(gsh_view) :: source, target
        type(gsh_stream) :: queue
        integer(int32) :: degree
        real(real64) :: moves(GSH_MAX_NDIM)
        source = view_of(o, 'input', input)
        target = view_of(o, 'out', out)
        moves = reals_for(o, 'shift', shift, source%ndim)
        moves(:source%ndim) = moves(source%ndim:1:-1)
        call read_settings(o, order, mode, cval, prefilter, progress, degree, desc)
        queue = queue_for(o, [source, target], device, stream)
        if (ok(o)) call check(o, gsh_view_shift(queue, source, moves, degree, desc, target))
        call report(o, stat, errmsg)
    end subroutine

    ! Turns `input` about its centre, in the plane of the two dimensions `dim`, by default 1 and 2.
    ! A positive angle takes the lower towards the higher. `out` may have any extents in that plane.
    subroutine gs_rotate(input, degrees, out, dim, order, mode, cval, prefilter, progress, device, &
            stream, stat, errmsg)
        type(*), intent(in), target :: input(..), degrees(..)
        type(*), intent(inout), target :: out(..)
        type(*), intent(in), target, optional :: dim(..), cval(..)
        class(*), intent(in), optional :: order
        character(*), intent(in), optional :: mode
        class(*), intent(in), optional :: prefilter, progress
        type(gs_device), intent(in), optional :: device
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_resample_desc) :: desc
        type(gsh_view) :: source, target
        type(gsh_stream) :: queue
        integer(int32) :: degree
        integer(int64), allocatable :: dims(:)
        integer(int32) :: plane(2)
        real(real64) :: angle
        source = view_of(o, 'input', input)
        target = view_of(o, 'out', out)
        allocate (dims, source=[1_int64, 2_int64])
        if (present(dim)) call read_integers(o, 'dim', dim, dims)
        if (size(dims) /= 2) call refuse(o, GSH_SHAPE_MISMATCH, 'dim must be two dimensions')
        ! C's axes are in the other order, so its turns go the other way.
        if (ok(o)) plane(1) = axis_of(o, source, dims(1))
        if (ok(o)) plane(2) = axis_of(o, source, dims(2))
        angle = -real_of(o, 'degrees', degrees)
        call read_settings(o, order, mode, cval, prefilter, progress, degree, desc)
        queue = queue_for(o, [source, target], device, stream)
        if (ok(o)) call check(o, &
            gsh_view_rotate(queue, source, angle, plane(1), plane(2), degree, desc, target))
        call report(o, stat, errmsg)
    end subroutine

    ! The coefficients of the spline through `input`, along `dim` or else all dimensions.
    subroutine gs_spline_filter(input, out, dim, order, mode, progress, device, stream, stat, &
            errmsg)
        type(*), intent(in), target :: input(..)
        type(*), intent(inout), target :: out(..)
        class(*), intent(in), optional :: dim, order
        character(*), intent(in), optional :: mode
        class(*), intent(in), optional :: progress
        type(gs_device), intent(in), optional :: device
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_resample_desc) :: desc
        type(gsh_view) :: source, target
        type(gsh_stream) :: queue
        integer(int32) :: degree
        integer(int32) :: axes
        source = view_of(o, 'input', input)
        target = view_of(o, 'out', out)
        axes = maskr(source%ndim, int32)
        if (present(dim)) axes = ibset(0_int32, max(axis_of(o, source, dim), 0_int32))
        call read_settings(o, order, mode, progress=progress, degree=degree, desc=desc)
        if (.not. present(mode)) desc%mode = GSH_EXTEND_MIRROR
        queue = queue_for(o, [source, target], device, stream)
        if (ok(o)) call check(o, gsh_view_spline_filter(queue, source, axes, degree, desc, target))
        call report(o, stat, errmsg)
    end subroutine
end module
