! Reads shapes, matrices, tolerances and the like, which callers may give in any kind.
module gpushim_settings
    use, intrinsic :: iso_c_binding, only: c_f_pointer, c_intptr_t, c_null_ptr
    use, intrinsic :: iso_fortran_env, only: int8, int16, int32, int64, real32, real64
    use gpushim_errors
    use gpushim_operands
    use gpushim_raw
    use gpushim_text
    implicit none
    private
    public :: read_integers, read_reals, is_rounded, integer_of, real_of, element_for

contains

    ! The bytes of a host view's element, counted from 0 in array element order.
    function read_element(view, position) result(bytes)
        type(gsh_view), intent(in) :: view
        integer(int64), intent(in) :: position
        integer(int8) :: bytes(16)
        integer(int8), pointer :: stored(:)
        integer(c_intptr_t) :: address
        integer(int64) :: rest
        integer :: axis
        address = transfer(view%host, address)
        rest = position
        do axis = view%ndim, 1, -1
            address = address + mod(rest, view%shape(axis))*view%strides(axis)
            rest = rest/view%shape(axis)
        end do
        call c_f_pointer(transfer(address, c_null_ptr), stored, [element_size(view%dtype)])
        bytes = 0
        bytes(:size(stored)) = stored
    end function

    ! Gives the values in array element order, or none after a failure.
    subroutine read_integers(o, what, given, values)
        type(outcome), intent(inout) :: o
        character(*), intent(in) :: what
        type(*), intent(in), target :: given(..)
        integer(int64), allocatable, intent(out) :: values(:)
        type(gsh_view) :: view
        integer(int8) :: bytes(16)
        integer(int64) :: i
        view = view_of(o, what, given)
        if (view%buffer%id /= 0 .or. view%dtype < GSH_INT8 .or. view%dtype > GSH_INT64) &
            call refuse(o, GSH_TYPE_MISMATCH, what//' must be of type integer')
        allocate (values(merge(product(shape_of(view)), 0_int64, ok(o))))
        do i = 1, size(values)
            bytes = read_element(view, i - 1)
            select case (view%dtype)
            case (GSH_INT8); values(i) = bytes(1)
            case (GSH_INT16); values(i) = transfer(bytes, 0_int16)
            case (GSH_INT32); values(i) = transfer(bytes, 0_int32)
            case default; values(i) = transfer(bytes, 0_int64)
            end select
        end do
    end subroutine

    ! Likewise for integers or reals. With `parts`, a complex number gives two values.
    subroutine read_reals(o, what, given, values, parts)
        type(outcome), intent(inout) :: o
        character(*), intent(in) :: what
        type(*), intent(in), target :: given(..)
        real(real64), allocatable, intent(out) :: values(:)
        logical, intent(in), optional :: parts
        type(gsh_view) :: view
        integer(int64), allocatable :: whole(:)
        integer(int64) :: i, n
        view = view_of(o, what, given)
        if (view%buffer%id /= 0 .or. view%dtype == GSH_BOOL .or. &
            (view%dtype >= GSH_COMPLEX64 .and. .not. is_set(parts))) &
            call refuse(o, GSH_TYPE_MISMATCH, what//' must be of type real or integer')
        n = merge(product(shape_of(view)), 0_int64, ok(o))
        select case (view%dtype)
        case (GSH_FLOAT32)
            values = [(real(transfer(read_element(view, i), 0.0_real32), real64), i=0, n - 1)]
        case (GSH_FLOAT64)
            values = [(transfer(read_element(view, i), 0.0_real64), i=0, n - 1)]
        case (GSH_COMPLEX64)
            values = [(real(transfer(read_element(view, i), 0.0_real32, 2), real64), i=0, n - 1)]
        case (GSH_COMPLEX128)
            values = [(transfer(read_element(view, i), 0.0_real64, 2), i=0, n - 1)]
        case default
            call read_integers(o, what, given, whole)
            values = real(whole, real64)
        end select
    end subroutine

    ! Whether `given` has an integer with more significant bits than read_reals keeps.
    logical function is_rounded(o, what, given)
        type(outcome), intent(inout) :: o
        character(*), intent(in) :: what
        type(*), intent(in), target :: given(..)
        type(gsh_view) :: view
        integer(int64), allocatable :: values(:)
        view = view_of(o, what, given)
        is_rounded = .false.
        if (view%dtype /= GSH_INT64) return
        call read_integers(o, what, given, values)
        ! The lowest has one such bit, and no absolute value.
        values = abs(merge(values, 0_int64, values >= -huge(values)))
        is_rounded = any(bit_size(values) - leadz(values) - trailz(values) > digits(0.0_real64))
    end function

    integer(int64) function integer_of(o, what, given) result(value)
        type(outcome), intent(inout) :: o
        character(*), intent(in) :: what
        type(*), intent(in), target :: given(..)
        integer(int64), allocatable :: values(:)
        call read_integers(o, what, given, values)
        if (size(values) /= 1) call refuse(o, GSH_SHAPE_MISMATCH, what//' must be one number')
        value = 0
        if (ok(o)) value = values(1)
    end function

    real(real64) function real_of(o, what, given) result(value)
        type(outcome), intent(inout) :: o
        character(*), intent(in) :: what
        type(*), intent(in), target :: given(..)
        real(real64), allocatable :: values(:)
        call read_reals(o, what, given, values)
        if (size(values) /= 1) call refuse(o, GSH_SHAPE_MISMATCH, what//' must be one number')
        value = 0
        if (ok(o)) value = values(1)
    end function

    ! The bits of the one number with which `target` is to be filled.
    function element_for(o, target, value) result(bits)
        type(outcome), intent(inout) :: o
        type(gsh_view), intent(in) :: target
        type(*), intent(in), target :: value(..)
        integer(int64) :: bits(2)
        type(gsh_view) :: given
        real(real64) :: number
        bits = 0
        given = view_of(o, 'value', value)
        call match_sign(given, target%dtype)
        if (given%ndim /= 0 .or. given%buffer%id /= 0) &
            call refuse(o, GSH_SHAPE_MISMATCH, 'value must be one number')
        if (.not. ok(o)) return
        if (given%dtype == target%dtype) then
            bits = transfer(read_element(given, 0_int64), bits)
        else if (target%dtype == GSH_FLOAT64) then
            bits(1) = transfer(real_of(o, 'value', value), bits(1))
        else if (target%dtype == GSH_FLOAT32) then
            number = real_of(o, 'value', value)
            if (abs(number) > huge(0.0_real32) .and. abs(number) <= huge(number)) &
                call refuse(o, GSH_OUT_OF_RANGE, 'value is too large for a buffer of float32')
            if (ok(o)) bits(1) = transfer([real(number, real32), 0.0_real32], bits(1))
        else
            call refuse(o, GSH_TYPE_MISMATCH, 'value is '//trim(dtype_name(given%dtype))// &
                        ', but the buffer is '//trim(dtype_name(target%dtype)))
        end if
    end function
end module
