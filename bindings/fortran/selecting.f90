! Picking elements by index or by mask, histograms, and evenly spaced values. Indices count from 1.
module gpushim_selecting
    use, intrinsic :: iso_fortran_env, only: int32, int64, real64
    use gpushim_errors
    use gpushim_handles
    use gpushim_operands
    use gpushim_placing
    use gpushim_raw
    use gpushim_scalars
    implicit none
    private
    public :: gs_take, gs_compress, gs_flatnonzero, gs_histogram, gs_histogram_between
    public :: gs_arange, gs_linspace

contains

    ! out = a(indices) in array element order, or with `dim`, as in out = a(:, indices).
    subroutine gs_take(a, indices, out, dim, device, stream, stat, errmsg)
        type(*), intent(in), target :: a(..), indices(..)
        type(*), intent(inout), target :: out(..)
        class(*), intent(in), optional :: dim
        type(gs_device), intent(in), optional :: device
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_view) :: source, list, target
        type(gsh_stream) :: queue
        integer(int32) :: axis
        source = view_of(o, 'a', a)
        list = view_of(o, 'indices', indices)
        target = view_of(o, 'out', out)
        call match_sign(target, source%dtype)
        axis = axis_of(o, source, dim)
        queue = queue_for(o, [source, list, target], device, stream)
        if (ok(o)) call check(o, gsh_view_take(queue, source, list, axis, GSH_AXES_FORTRAN, target))
        call report(o, stat, errmsg)
    end subroutine

    ! A new buffer of pack(a, mask). With `dim`, the mask covers the dimensions from that one on.
    type(gs_buffer) function gs_compress(mask, a, dim, device, stream, stat, errmsg) result(buffer)
        type(*), intent(in), target :: mask(..), a(..)
        class(*), intent(in), optional :: dim
        type(gs_device), intent(in), optional :: device
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_view) :: source, flags
        type(gsh_stream) :: queue
        integer(int32) :: axis
        flags = mask_of(o, 'mask', mask)
        source = view_of(o, 'a', a)
        axis = axis_of(o, source, dim, flags%ndim)
        ! A mask of the same rank must conform, as for pack.
        if (.not. present(dim) .and. flags%ndim == source%ndim .and. flags%ndim > 0) axis = 0
        queue = queue_for(o, [source, flags], device, stream)
        if (ok(o)) call check(o, gsh_view_compress(queue, source, flags, axis, out=buffer%view))
        call report(o, stat, errmsg)
    end function

    ! A new int64 buffer of the positions, in array element order, at which `mask` is not zero.
    type(gs_buffer) function gs_flatnonzero(mask, device, stream, stat, errmsg) result(buffer)
        type(*), intent(in), target :: mask(..)
        type(gs_device), intent(in), optional :: device
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_view) :: flags
        type(gsh_stream) :: queue
        flags = mask_of(o, 'mask', mask)
        queue = queue_for(o, [flags], device, stream)
        if (ok(o)) call check(o, gsh_view_find_nonzero(queue, flags, 1_int32, out=buffer%view))
        call report(o, stat, errmsg)
    end function

    ! Counts into size(counts) equal bins, and writes their edges, which are real and one more.
    ! `counts` is int64. `range` has two numbers, by default the least and the greatest of `a`.
    subroutine gs_histogram(a, counts, edges, range, device, stream, stat, errmsg)
        type(*), intent(in), target :: a(..)
        type(*), intent(inout), target :: counts(..), edges(..)
        type(*), intent(in), target, optional :: range(..)
        type(gs_device), intent(in), optional :: device
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_view) :: source, bounds, target
        type(gsh_view), allocatable :: ends
        type(gsh_stream) :: queue
        source = view_of(o, 'a', a)
        target = view_of(o, 'counts', counts)
        bounds = view_of(o, 'edges', edges)
        if (present(range)) ends = view_of(o, 'range', range)
        queue = queue_for(o, [source, bounds, target], device, stream)
        if (ok(o)) call check(o, gsh_view_histogram(queue, source, ends, bounds, target))
        call report(o, stat, errmsg)
    end subroutine

    ! The same between edges that are given, and never fall.
    subroutine gs_histogram_between(a, counts, edges, device, stream, stat, errmsg)
        type(*), intent(in), target :: a(..), edges(..)
        type(*), intent(inout), target :: counts(..)
        type(gs_device), intent(in), optional :: device
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_view) :: source, bounds, target
        type(gsh_stream) :: queue
        source = view_of(o, 'a', a)
        target = view_of(o, 'counts', counts)
        bounds = view_of(o, 'edges', edges)
        queue = queue_for(o, [source, bounds, target], device, stream)
        if (ok(o)) call check(o, gsh_view_histogram_between(queue, source, bounds, target))
        call report(o, stat, errmsg)
    end subroutine

    type(gsh_number) function number_of(o, what, given) result(number)
        type(outcome), intent(inout) :: o
        character(*), intent(in) :: what
        type(*), intent(in), target :: given(..)
        type(gsh_view) :: view
        type(gsh_number) :: numbers(1)
        view = view_of(o, what, given)
        if (ok(o)) call check(o, gsh_view_get_numbers(view, 1_int64, numbers))
        number = numbers(1)
    end function

    ! Fills `out`, in array element order, with start, start + step and so on.
    subroutine gs_arange(out, start, step, device, stream, stat, errmsg)
        type(*), intent(inout), target :: out(..)
        type(*), intent(in), target :: start(..), step(..)
        type(gs_device), intent(in), optional :: device
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_view) :: target
        type(gsh_number) :: first, stride
        type(gsh_stream) :: queue
        target = view_of(o, 'out', out)
        first = number_of(o, 'start', start)
        stride = number_of(o, 'step', step)
        queue = queue_for(o, [target], device, stream)
        if (ok(o)) call check(o, gsh_view_arange(queue, first, stride, target))
        call report(o, stat, errmsg)
    end subroutine

    ! Likewise from `start` to `stop`, which is left out if `endpoint` is false.
    subroutine gs_linspace(out, start, stop, endpoint, device, stream, stat, errmsg)
        type(*), intent(inout), target :: out(..)
        type(*), intent(in), target :: start(..), stop(..)
        class(*), intent(in), optional :: endpoint
        type(gs_device), intent(in), optional :: device
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_view) :: target, ends
        type(gsh_number) :: given(2)
        complex(real64), target :: pair(2)
        real(real64), target :: real_pair(2)
        type(gsh_stream) :: queue
        integer(int32) :: reaches
        target = view_of(o, 'out', out)
        given(1) = number_of(o, 'start', start)
        given(2) = number_of(o, 'stop', stop)
        real_pair = given%real
        pair = cmplx(given%real, given%imaginary, real64)
        ends = view_of(o, 'start', real_pair)
        if (any(abs(given%imaginary) > 0)) ends = view_of(o, 'start', pair)
        reaches = 1
        if (present(endpoint)) reaches = merge(1_int32, 0_int32, is_set(o, 'endpoint', endpoint))
        queue = queue_for(o, [target], device, stream)
        if (ok(o)) call check(o, gsh_view_linspace(queue, ends, reaches, target))
        call report(o, stat, errmsg)
    end subroutine
end module
