! Turns an argument of any type and rank, a host array or a gs_buffer, into a view.
!
! Such arguments are type(*), since gfortran 12 gets the bounds and strides of class(*) ones wrong.
! They are targets all the way down, so that a view's address is good until the public call returns.
module gpushim_operands
    use, intrinsic :: iso_c_binding, only: c_int
    use, intrinsic :: iso_fortran_env, only: int32, int64
    use gpushim_errors
    use gpushim_raw
    use gpushim_scalars
    use gpushim_text
    implicit none
    private
    public :: view_of, shape_of, element_size, dense_view, strided, make_unsigned, match_sign
    public :: is_dense, axis_of, mask_of, field_of

    ! As in describe.c.
    enum, bind(c)
        enumerator :: described, unknown_type, too_many_axes, assumed_size
        enumerator :: wide_logical, long_real, foreign_descriptor
    end enum

    interface
        integer(c_int) function gpushim_fortran_describe(data, view) bind(c)
            import
            type(*), intent(in), target :: data(..)
            type(gsh_view), intent(out) :: view
        end function
    end interface

contains

    type(gsh_view) function view_of(o, what, data) result(view)
        type(outcome), intent(inout) :: o
        character(*), intent(in) :: what
        type(*), intent(in), target :: data(..)
        select case (gpushim_fortran_describe(data, view))
        case (described)
            if (view%dtype /= 0) return
            call refuse(o, GSH_INVALID_HANDLE, what//' is a buffer that was released or never made')
        case (too_many_axes)
            call refuse(o, GSH_INVALID_ARGUMENT, what//' has rank '// &
                        spelled([int(rank(data), int64)])//', but the most is '// &
                        spelled([int(GSH_MAX_NDIM, int64)]))
        case (assumed_size)
            call refuse(o, GSH_SHAPE_MISMATCH, what//' has no known size: its last extent '// &
                'is * or -1. Pass a section, as a(first:max(last, first - 1))')
        case (long_real)
            call refuse(o, GSH_TYPE_MISMATCH, what//' must be real32 or real64, but is wider; '// &
                'with -fdefault-real-8, double precision needs -fdefault-double-8 too')
        case (foreign_descriptor)
            call refuse(o, GSH_NOT_SUPPORTED, 'describe.c was compiled with the '// &
                        'ISO_Fortran_binding.h of another Fortran compiler')
        case default
            call refuse(o, GSH_TYPE_MISMATCH, what//' must be a gs_buffer, an integer of '// &
                '8 to 64 bits, a real or complex of kind real32 or real64, or a logical(c_bool)')
        end select
        view = gsh_view()
    end function

    ! Where only truth matters, logicals of any kind pass as the integers of their size.
    type(gsh_view) function mask_of(o, what, data) result(view)
        type(outcome), intent(inout) :: o
        character(*), intent(in) :: what
        type(*), intent(in), target :: data(..)
        if (gpushim_fortran_describe(data, view) /= wide_logical) view = view_of(o, what, data)
    end function

    ! A vector, which is the elements of data of any rank.
    type(gsh_view) function field_of(o, what, data) result(view)
        type(outcome), intent(inout) :: o
        character(*), intent(in) :: what
        type(*), intent(in), target :: data(..)
        view = view_of(o, what, data)
        view%flags = ior(view%flags, GSH_VIEW_FIELD)
    end function

    ! In Fortran's order.
    pure function shape_of(view) result(extents)
        type(gsh_view), intent(in) :: view
        integer(int64) :: extents(view%ndim)
        extents = view%shape(view%ndim:1:-1)
    end function

    ! C's number for `dim`, or for the last of `count` dimensions from it on. With no `dim` it
    ! stands for all elements as one line.
    integer(int32) function axis_of(o, view, dim, count) result(axis)
        type(outcome), intent(inout) :: o
        type(gsh_view), intent(in) :: view
        class(*), intent(in), optional :: dim
        integer(int32), intent(in), optional :: count
        integer(int64) :: given, most
        axis = GSH_AXIS_FLAT
        if (.not. present(dim)) return
        given = int64_of(o, 'dim', dim)
        most = view%ndim
        if (present(count)) most = most + 1 - count
        if (given >= 1 .and. given <= most) then
            axis = int(most - given, int32)
        else
            call refuse(o, GSH_OUT_OF_RANGE, 'dim is '//spelled([given])// &
                        ', but the shape is ('//spelled(shape_of(view))//')')
        end if
    end function

    ! 0 for a number that is no element type.
    integer(int64) function element_size(dtype) result(nbytes)
        integer(int32), intent(in) :: dtype
        nbytes = 0
        if (gsh_dtype_get_size(dtype, nbytes) /= GSH_OK) nbytes = 0
    end function

    ! A contiguous view of no memory yet. As in allocate, a negative extent is 0.
    subroutine dense_view(o, dtype, extents, view, nbytes)
        type(outcome), intent(inout) :: o
        integer(int32), intent(in) :: dtype
        integer(int64), intent(in) :: extents(:)
        type(gsh_view), intent(out) :: view
        integer(int64), intent(out) :: nbytes
        integer :: axis
        nbytes = element_size(dtype)
        if (size(extents) > GSH_MAX_NDIM) call refuse(o, GSH_INVALID_ARGUMENT, 'the shape ('// &
            spelled(extents)//') has more than '//spelled([int(GSH_MAX_NDIM, int64)])//' extents')
        if (.not. ok(o)) return
        view = gsh_view(dtype=dtype, ndim=size(extents, kind=int32), flags=GSH_VIEW_STRIDED)
        view%shape(view%ndim:1:-1) = max(extents, 0_int64)
        do axis = view%ndim, 1, -1
            view%strides(axis) = nbytes
            if (nbytes > huge(nbytes)/max(view%shape(axis), 1_int64)) then
                call refuse(o, GSH_OUT_OF_RANGE, 'the shape ('//spelled(extents)//') is too large')
                return
            end if
            nbytes = nbytes*view%shape(axis)
        end do
    end subroutine

    ! Spells out the strides of a view that C gave.
    type(gsh_view) function strided(given) result(view)
        type(gsh_view), intent(in) :: given
        integer :: axis
        view = given
        if (iand(view%flags, GSH_VIEW_STRIDED) /= 0) return
        view%flags = ior(view%flags, GSH_VIEW_STRIDED)
        do axis = 1, view%ndim
            view%strides(axis) = element_size(view%dtype)*product(view%shape(axis + 1:view%ndim))
        end do
    end function

    pure integer(int32) function unsigned_of(dtype)
        integer(int32), intent(in) :: dtype
        unsigned_of = dtype
        if (dtype >= GSH_INT8 .and. dtype <= GSH_INT64) unsigned_of = dtype - GSH_INT8 + GSH_UINT8
    end function

    subroutine make_unsigned(o, view, unsigned)
        type(outcome), intent(inout) :: o
        type(gsh_view), intent(inout) :: view
        class(*), intent(in), optional :: unsigned
        if (.not. is_set(o, 'unsigned', unsigned)) return
        view%dtype = unsigned_of(view%dtype)
        if (view%dtype < GSH_UINT8 .or. view%dtype > GSH_UINT64) call refuse(o, GSH_TYPE_MISMATCH, &
            'unsigned is for integers, but the data is '//trim(dtype_name(view%dtype)))
    end subroutine

    ! Fortran has no unsigned integers, so a host array of signed ones stands for them in a copy.
    pure subroutine match_sign(view, dtype)
        type(gsh_view), intent(inout) :: view
        integer(int32), intent(in) :: dtype
        if (view%buffer%id == 0 .and. unsigned_of(view%dtype) == dtype) view%dtype = dtype
    end subroutine

    logical function is_dense(view)
        type(gsh_view), intent(in) :: view
        type(gsh_view) :: dense
        dense = view
        dense%flags = 0
        dense = strided(dense)
        is_dense = any(shape_of(view) == 0) .or. &
                        all(view%shape <= 1 .or. view%strides == dense%strides)
    end function
end module
