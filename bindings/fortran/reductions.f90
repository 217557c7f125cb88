! Reductions of everything, or along `dim`, which the result then lacks, as with the intrinsics.
module gpushim_reductions
    use, intrinsic :: iso_fortran_env, only: int64
    use gpushim_errors
    use gpushim_formulas
    use gpushim_handles
    use gpushim_operands
    use gpushim_raw
    use gpushim_scalars
    use gpushim_text
    implicit none
    private
    public :: gs_sum, gs_prod, gs_min, gs_max, gs_norm, gs_mean, gs_var, gs_std
    public :: gs_any, gs_all, gs_argmin, gs_argmax

contains

    subroutine reduce(name, a, out, device, stream, stat, errmsg, dim, ddof)
        character(*), intent(in) :: name
        type(*), intent(in), target :: a(..)
        type(*), intent(inout), target :: out(..)
        type(gs_device), intent(in), optional :: device
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        class(*), intent(in), optional :: dim, ddof
        type(formula), target :: job
        character(:), allocatable :: text
        text = name//'(a'
        if (present(dim)) text = text//', dim='//spelled([int64_of(job%o, 'dim', dim)])
        if (present(ddof)) text = text//', ddof='//spelled([int64_of(job%o, 'ddof', ddof)])
        job%types_scalars = .true.
        call prepare_formula(job, text//')', out, a)
        ! A formula would wrap a sum around to fit a smaller kind.
        if (job%target%dtype /= job%result%dtype) call refuse(job%o, GSH_TYPE_MISMATCH, &
            'out is '//trim(dtype_name(job%target%dtype))//', but must be '// &
            trim(dtype_name(job%result%dtype)))
        if (job%result%ndim == 0 .and. all(shape_of(job%target) == 1)) &
            job%target = gsh_view(buffer=job%target%buffer, host=job%target%host, &
                offset=job%target%offset, dtype=job%target%dtype, flags=job%target%flags)
        call run_formula(job, device, stream)
        call report(job%o, stat, errmsg)
    end subroutine

    ! Of integers, `out` is int64, here and in gs_prod.
    subroutine gs_sum(a, out, device, stream, stat, errmsg, dim)
        type(*), intent(in), target :: a(..)
        type(*), intent(inout), target :: out(..)
        type(gs_device), intent(in), optional :: device
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        class(*), intent(in), optional :: dim
        call reduce('sum', a, out, device, stream, stat, errmsg, dim)
    end subroutine

    subroutine gs_prod(a, out, device, stream, stat, errmsg, dim)
        type(*), intent(in), target :: a(..)
        type(*), intent(inout), target :: out(..)
        type(gs_device), intent(in), optional :: device
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        class(*), intent(in), optional :: dim
        call reduce('prod', a, out, device, stream, stat, errmsg, dim)
    end subroutine

    subroutine gs_min(a, out, device, stream, stat, errmsg, dim)
        type(*), intent(in), target :: a(..)
        type(*), intent(inout), target :: out(..)
        type(gs_device), intent(in), optional :: device
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        class(*), intent(in), optional :: dim
        call reduce('min', a, out, device, stream, stat, errmsg, dim)
    end subroutine

    subroutine gs_max(a, out, device, stream, stat, errmsg, dim)
        type(*), intent(in), target :: a(..)
        type(*), intent(inout), target :: out(..)
        type(gs_device), intent(in), optional :: device
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        class(*), intent(in), optional :: dim
        call reduce('max', a, out, device, stream, stat, errmsg, dim)
    end subroutine

    ! Of integers, `out` is real64, here and in the next three.
    subroutine gs_norm(a, out, device, stream, stat, errmsg, dim)
        type(*), intent(in), target :: a(..)
        type(*), intent(inout), target :: out(..)
        type(gs_device), intent(in), optional :: device
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        class(*), intent(in), optional :: dim
        call reduce('norm', a, out, device, stream, stat, errmsg, dim)
    end subroutine

    subroutine gs_mean(a, out, device, stream, stat, errmsg, dim)
        type(*), intent(in), target :: a(..)
        type(*), intent(inout), target :: out(..)
        type(gs_device), intent(in), optional :: device
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        class(*), intent(in), optional :: dim
        call reduce('mean', a, out, device, stream, stat, errmsg, dim)
    end subroutine

    ! Divides by the count less `ddof`, which is 0 if absent.
    subroutine gs_var(a, out, device, stream, stat, errmsg, dim, ddof)
        type(*), intent(in), target :: a(..)
        type(*), intent(inout), target :: out(..)
        type(gs_device), intent(in), optional :: device
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        class(*), intent(in), optional :: dim, ddof
        call reduce('var', a, out, device, stream, stat, errmsg, dim, ddof)
    end subroutine

    subroutine gs_std(a, out, device, stream, stat, errmsg, dim, ddof)
        type(*), intent(in), target :: a(..)
        type(*), intent(inout), target :: out(..)
        type(gs_device), intent(in), optional :: device
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        class(*), intent(in), optional :: dim, ddof
        call reduce('std', a, out, device, stream, stat, errmsg, dim, ddof)
    end subroutine

    ! `out` is logical(c_bool), here and in gs_all.
    subroutine gs_any(a, out, device, stream, stat, errmsg, dim)
        type(*), intent(in), target :: a(..)
        type(*), intent(inout), target :: out(..)
        type(gs_device), intent(in), optional :: device
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        class(*), intent(in), optional :: dim
        call reduce('any', a, out, device, stream, stat, errmsg, dim)
    end subroutine

    subroutine gs_all(a, out, device, stream, stat, errmsg, dim)
        type(*), intent(in), target :: a(..)
        type(*), intent(inout), target :: out(..)
        type(gs_device), intent(in), optional :: device
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        class(*), intent(in), optional :: dim
        call reduce('all', a, out, device, stream, stat, errmsg, dim)
    end subroutine

    ! `out` is int64. With no `dim` it counts in array element order.
    subroutine gs_argmin(a, out, device, stream, stat, errmsg, dim)
        type(*), intent(in), target :: a(..)
        type(*), intent(inout), target :: out(..)
        type(gs_device), intent(in), optional :: device
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        class(*), intent(in), optional :: dim
        call reduce('argmin', a, out, device, stream, stat, errmsg, dim)
    end subroutine

    subroutine gs_argmax(a, out, device, stream, stat, errmsg, dim)
        type(*), intent(in), target :: a(..)
        type(*), intent(inout), target :: out(..)
        type(gs_device), intent(in), optional :: device
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        class(*), intent(in), optional :: dim
        call reduce('argmax', a, out, device, stream, stat, errmsg, dim)
    end subroutine
end module
