! Other ways to see a buffer's memory. Each result is an alias, like a pointer to a section: it
! needs no release of its own, and ends when the buffer is released.
module gpushim_sections
    use, intrinsic :: iso_fortran_env, only: int32, int64
    use gpushim_errors
    use gpushim_handles
    use gpushim_operands
    use gpushim_raw
    use gpushim_scalars
    use gpushim_settings
    use gpushim_text
    implicit none
    private
    public :: gs_section, gs_slice, gs_reshape, gs_transpose, gs_reinterpret

contains

    subroutine read_per_axis(o, what, given, values)
        type(outcome), intent(inout) :: o
        character(*), intent(in) :: what
        type(*), intent(in), target, optional :: given(..)
        integer(int64), intent(inout) :: values(:)
        integer(int64), allocatable :: found(:)
        if (.not. present(given)) return
        call read_integers(o, what, given, found)
        if (size(found) /= size(values)) call refuse(o, GSH_SHAPE_MISMATCH, what//' is ('// &
            spelled(found)//'), but the buffer has rank '//spelled([size(values, kind=int64)]))
        if (ok(o)) values = found
    end subroutine

    ! Applies the triplet first:last:step to a dimension.
    subroutine narrow(o, view, dim, first, last, step)
        type(outcome), intent(inout) :: o
        type(gsh_view), intent(inout) :: view
        integer, intent(in) :: dim
        integer(int64), intent(in) :: first, last, step
        integer(int64) :: count
        if (step == 0) call refuse(o, GSH_INVALID_ARGUMENT, 'a step cannot be 0')
        if (.not. ok(o)) return
        associate (extent => view%shape(view%ndim + 1 - dim), &
                   stride => view%strides(view%ndim + 1 - dim))
            if (merge(last < first, last > first, step > 0)) then
                extent = 0
                return
            end if
            if (first >= 1 .and. first <= extent .and. last > extent - huge(last)) then
                count = (last - first)/step + 1
                if (count - 1 <= (merge(extent, 1_int64, step > 0) - first)/step) then
                    view%offset = view%offset + (first - 1)*stride
                    extent = count
                    if (count > 1) stride = stride*step
                    return
                end if
            end if
            call refuse(o, GSH_OUT_OF_RANGE, spelled([first])//':'//spelled([last])// &
                        ' leaves dimension '//spelled([int(dim, int64)])//', which is 1:'// &
                        spelled([extent]))
        end associate
    end subroutine

    ! buffer(first(1):last(1):step(1), ...). The defaults are 1, the extents and 1.
    type(gs_buffer) function gs_section(buffer, first, last, step, stat, errmsg) result(part)
        type(gs_buffer), intent(in) :: buffer
        type(*), intent(in), target, optional :: first(..), last(..), step(..)
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        integer(int64), dimension(buffer%view%ndim) :: firsts, lasts, steps
        integer :: dim
        part%view = view_of(o, 'buffer', buffer)
        firsts = 1
        lasts = shape_of(buffer%view)
        steps = 1
        call read_per_axis(o, 'first', first, firsts)
        call read_per_axis(o, 'last', last, lasts)
        call read_per_axis(o, 'step', step, steps)
        do dim = 1, size(steps)
            call narrow(o, part%view, dim, firsts(dim), lasts(dim), steps(dim))
        end do
        if (.not. ok(o)) part%view = gsh_view()
        call report(o, stat, errmsg)
    end function

    ! Fixes the subscript of one dimension: with dim 2, buffer(:, index, :).
    type(gs_buffer) function gs_slice(buffer, dim, index, stat, errmsg) result(part)
        type(gs_buffer), intent(in) :: buffer
        class(*), intent(in) :: dim
        type(*), intent(in), target :: index(..)
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        integer(int64) :: at
        integer :: along, axis
        part%view = view_of(o, 'buffer', buffer)
        at = integer_of(o, 'index', index)
        along = int32_of(o, 'dim', dim)
        if (along < 1 .or. along > part%view%ndim) call refuse(o, GSH_OUT_OF_RANGE, 'dim is '// &
            spelled([int(along, int64)])//', but the rank is '// &
            spelled([int(part%view%ndim, int64)]))
        call narrow(o, part%view, along, at, at, 1_int64)
        if (ok(o)) then
            axis = part%view%ndim + 1 - along
            part%view%shape(axis:) = eoshift(part%view%shape(axis:), 1)
            part%view%strides(axis:) = eoshift(part%view%strides(axis:), 1)
            part%view%ndim = part%view%ndim - 1_int32
        else
            part%view = gsh_view()
        end if
        call report(o, stat, errmsg)
    end function

    ! Reverses the order of the dimensions.
    pure type(gs_buffer) function gs_transpose(buffer) result(turned)
        type(gs_buffer), intent(in) :: buffer
        turned = buffer
        associate (n => buffer%view%ndim)
            turned%view%shape(:n) = buffer%view%shape(n:1:-1)
            turned%view%strides(:n) = buffer%view%strides(n:1:-1)
        end associate
    end function

    ! The same elements of a contiguous buffer, in array element order.
    type(gs_buffer) function gs_reshape(buffer, shape, stat, errmsg) result(shaped)
        type(gs_buffer), intent(in) :: buffer
        type(*), intent(in), target :: shape(..)
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        integer(int64), allocatable :: extents(:)
        integer(int64) :: had, nbytes
        type(gsh_view) :: old
        old = view_of(o, 'buffer', buffer)
        call read_integers(o, 'shape', shape, extents)
        had = element_size(old%dtype)*product(shape_of(old))
        if (.not. is_dense(old)) call refuse(o, GSH_SHAPE_MISMATCH, &
            'the buffer is not contiguous; gs_upload gives a copy that is')
        call dense_view(o, old%dtype, extents, shaped%view, nbytes)
        if (nbytes /= had) call refuse(o, GSH_SHAPE_MISMATCH, 'the shape ('//spelled(extents)// &
            ') has another size than the buffer''s, ('//spelled(shape_of(old))//')')
        shaped%view%buffer = old%buffer
        shaped%view%offset = old%offset
        shaped%view%flags = old%flags
        if (.not. ok(o)) shaped%view = gsh_view()
        call report(o, stat, errmsg)
    end function

    ! The same bits as another type of the same size, such as float16 from int16.
    type(gs_buffer) function gs_reinterpret(buffer, dtype, stat, errmsg) result(cast)
        type(gs_buffer), intent(in) :: buffer
        character(*), intent(in) :: dtype
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        cast%view = view_of(o, 'buffer', buffer)
        cast%view%dtype = choose_dtype(o, dtype)
        if (element_size(cast%view%dtype) /= element_size(buffer%view%dtype)) call refuse(o, &
            GSH_TYPE_MISMATCH, trim(dtype)//' has another size than the buffer''s '// &
            trim(dtype_name(buffer%view%dtype)))
        if (.not. ok(o)) cast%view = gsh_view()
        call report(o, stat, errmsg)
    end function
end module
