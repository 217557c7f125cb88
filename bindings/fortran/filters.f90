! SciPy's filters, with dimensions that count from 1.
module gpushim_filters
    use, intrinsic :: iso_fortran_env, only: int32, int64, real64
    use gpushim_errors
    use gpushim_handles
    use gpushim_operands
    use gpushim_placing
    use gpushim_raw
    use gpushim_resampling, only: extend_modes
    use gpushim_scalars
    use gpushim_settings
    use gpushim_text
    implicit none
    private
    public :: gs_filter

    type(choice), parameter :: kinds(*) = [choice('correlate1d', GSH_APPLY_CORRELATE_1D), &
        choice('convolve1d', GSH_APPLY_CONVOLVE_1D), choice('correlate', GSH_APPLY_CORRELATE), &
        choice('convolve', GSH_APPLY_CONVOLVE), choice('gaussian', GSH_APPLY_GAUSSIAN), &
        choice('gaussian_gradient_magnitude', GSH_APPLY_GAUSSIAN_GRADIENT_MAGNITUDE), &
        choice('gaussian_laplace', GSH_APPLY_GAUSSIAN_LAPLACE), &
        choice('uniform', GSH_APPLY_UNIFORM), choice('sobel', GSH_APPLY_SOBEL), &
        choice('prewitt', GSH_APPLY_PREWITT), choice('laplace', GSH_APPLY_LAPLACE), &
        choice('minimum', GSH_APPLY_MINIMUM), choice('maximum', GSH_APPLY_MAXIMUM), &
        choice('median', GSH_APPLY_MEDIAN), choice('rank', GSH_APPLY_RANK), &
        choice('percentile', GSH_APPLY_PERCENTILE)]

contains

    ! No setting comes near the bound, which keeps each exact and within 32 bits.
    function integers_for(o, what, given, count) result(values)
        type(outcome), intent(inout) :: o
        character(*), intent(in) :: what
        type(*), intent(in), target :: given(..)
        integer(int32), intent(in) :: count
        integer(int32) :: values(GSH_MAX_NDIM)
        integer(int64), allocatable :: found(:)
        call read_integers(o, what, given, found)
        if (any(found >= 2**30 .or. found <= -2**30)) &
            call refuse(o, GSH_OUT_OF_RANGE, what//' is out of range: '//spelled(found))
        values = nint(spread_over(o, what, real(found, real64), count), int32)
    end function

    function modes_for(o, modes, count) result(values)
        type(outcome), intent(inout) :: o
        character(*), intent(in) :: modes(:)
        integer(int32), intent(in) :: count
        integer(int32) :: values(GSH_MAX_NDIM)
        real(real64) :: found(size(modes))
        integer :: i
        do i = 1, size(modes)
            found(i) = choose(o, 'modes', modes(i), extend_modes)
        end do
        values = nint(spread_over(o, 'modes', found, count), int32)
    end function

    ! The filters of one dimension take the first by default, and the others all.
    subroutine read_dims(o, dim, ndim, desc)
        type(outcome), intent(inout) :: o
        type(*), intent(in), target, optional :: dim(..)
        integer(int32), intent(in) :: ndim
        type(gsh_filter_desc), intent(inout) :: desc
        integer(int64), allocatable :: dims(:)
        integer(int64) :: every(ndim)
        integer :: i
        logical :: finds_edges, is_line
        finds_edges = any(desc%kind == [GSH_APPLY_SOBEL, GSH_APPLY_PREWITT])
        is_line = any(desc%kind == [GSH_APPLY_CORRELATE_1D, GSH_APPLY_CONVOLVE_1D])
        every = [(i, i=1, ndim)]
        if (present(dim)) then
            call read_integers(o, 'dim', dim, dims)
        else
            dims = every
            if (is_line .or. finds_edges) dims = [1]
        end if
        if (size(dims) > ndim .or. any(dims < 1 .or. dims > ndim)) &
            call refuse(o, GSH_OUT_OF_RANGE, 'dim is '//spelled(dims)// &
                        ', but the rank is '//spelled([int(ndim, int64)]))
        if (finds_edges .and. size(dims) /= 1) &
            call refuse(o, GSH_SHAPE_MISMATCH, 'dim must be the one dimension of the derivative')
        if (.not. ok(o)) return
        if (finds_edges) dims = [dims, pack(every, every /= dims(1))]
        desc%axis_count = merge(size(dims, kind=int32), GSH_NO_AXES, size(dims) > 0)
        desc%axes(:size(dims)) = int(dims, int32)
    end subroutine

    ! `name` is that of a filter of scipy.ndimage, less "_filter", and the settings are SciPy's.
    subroutine gs_filter(name, input, out, sigma, size, weights, footprint, rank, percentile, &
            order, truncate, radius, origin, dim, mode, modes, cval, progress, device, stream, &
            stat, errmsg)
        character(*), intent(in) :: name
        type(*), intent(in), target :: input(..)
        type(*), intent(inout), target :: out(..)
        type(*), intent(in), target, optional :: sigma(..), size(..), weights(..), footprint(..), &
            rank(..), percentile(..), order(..), truncate(..), radius(..), origin(..), dim(..), &
            cval(..)
        character(*), intent(in), optional :: mode, modes(:)
        class(*), intent(in), optional :: progress
        type(gs_device), intent(in), optional :: device
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_filter_desc) :: desc
        type(gsh_view) :: source, target
        type(gsh_view), allocatable :: window
        type(gsh_number) :: number
        type(gsh_stream) :: queue
        integer(int32) :: count
        logical :: is_gaussian, is_ranking
        source = view_of(o, 'input', input)
        target = view_of(o, 'out', out)
        desc%kind = choose(o, 'name', name, kinds)
        desc%numbering = GSH_AXES_FORTRAN
        is_gaussian = desc%kind >= GSH_APPLY_GAUSSIAN .and. desc%kind <= GSH_APPLY_GAUSSIAN_LAPLACE
        is_ranking = desc%kind >= GSH_APPLY_MINIMUM
        call expect('sigma', present(sigma), is_gaussian, needed=.true.)
        call expect('rank', present(rank), desc%kind == GSH_APPLY_RANK, needed=.true.)
        call expect('percentile', present(percentile), desc%kind == GSH_APPLY_PERCENTILE, .true.)
        call expect('radius', present(radius), is_gaussian, needed=.false.)
        call expect('truncate', present(truncate), is_gaussian, needed=.false.)
        call expect('size', present(size), .not. is_gaussian, needed=.false.)
        call expect('weights', present(weights), .not. is_ranking, needed=.false.)
        call expect('footprint', present(footprint), is_ranking, needed=.false.)

        call read_dims(o, dim, source%ndim, desc)
        count = max(desc%axis_count, 0_int32)
        desc%mode = GSH_EXTEND_REFLECT
        if (present(mode)) desc%mode = choose(o, 'mode', mode, extend_modes)
        if (present(modes)) desc%mode = modes_for(o, modes, count)
        if (present(mode) .and. present(modes)) &
            call refuse(o, GSH_INVALID_ARGUMENT, 'give either mode or modes, not both')
        if (ok(o) .and. any(desc%kind == [GSH_APPLY_SOBEL, GSH_APPLY_PREWITT])) &
            desc%mode(:count) = desc%mode(desc%axes(:count))
        if (present(sigma)) desc%sigma = reals_for(o, 'sigma', sigma, count)
        if (present(order)) desc%order = integers_for(o, 'order', order, count)
        if (present(origin)) desc%origin = integers_for(o, 'origin', origin, count)
        if (present(size)) desc%size = integers_for(o, 'size', size, count)
        if (present(truncate)) then
            desc%truncate = real_of(o, 'truncate', truncate)
            ! To C a truncate of 0 is the default.
            if (abs(desc%truncate) < tiny(desc%truncate)) desc%size = 1
        end if
        if (present(radius)) &
            desc%size = 2_int32*integers_for(o, 'radius', radius, count) + 1_int32
        if (present(rank)) desc%rank = integer_of(o, 'rank', rank)
        if (present(percentile)) desc%percentile = real_of(o, 'percentile', percentile)
        if (present(weights)) window = view_of(o, 'weights', weights)
        if (present(footprint)) window = mask_of(o, 'footprint', footprint)
        if (present(cval)) then
            number = number_of(o, 'cval', cval)
            if (ok(o)) call check(o, gsh_filter_set_cval(desc, number))
        end if
        desc%progress_bar = merge(1_int32, 0_int32, is_set(o, 'progress', progress))
        queue = queue_for(o, [source, target], device, stream)
        if (ok(o)) call check(o, gsh_view_filter(queue, source, window, desc, target))
        call report(o, stat, errmsg)

    contains

        ! For what C cannot tell from its default, or from another argument.
        subroutine expect(what, is_given, is_taken, needed)
            character(*), intent(in) :: what
            logical, intent(in) :: is_given, is_taken, needed
            if (is_given .and. .not. is_taken) &
                call refuse(o, GSH_INVALID_ARGUMENT, 'the filter '//trim(name)//' takes no '//what)
            if (needed .and. is_taken .and. .not. is_given) &
                call refuse(o, GSH_INVALID_ARGUMENT, 'the filter '//trim(name)//' needs '//what)
        end subroutine
    end subroutine
end module
