! Reads shapes, tolerances and the like, which callers may give in any kind. C converts them.
module gpushim_settings
    use, intrinsic :: iso_c_binding, only: c_bool, c_double, c_f_pointer, c_loc
    use, intrinsic :: iso_fortran_env, only: int8, int32, int64, real64
    use gpushim_errors
    use gpushim_operands
    use gpushim_raw
    use gpushim_text
    implicit none
    private
    public :: read_numbers, read_integers, number_of, integer_of, real_of, element_for
    public :: spread_over, reals_for

    interface
        logical(c_bool) function gpushim_fortran_round_quadruple(data, rounded) bind(c)
            import :: c_bool, c_double
            type(*), intent(in) :: data(..)
            real(c_double), intent(inout) :: rounded
        end function
    end interface

contains

    ! Gives the values in array element order, or none after a failure.
    subroutine read_numbers(o, what, given, values)
        type(outcome), intent(inout) :: o
        character(*), intent(in) :: what
        type(*), intent(in), target :: given(..)
        type(gsh_number), allocatable, intent(out) :: values(:)
        type(gsh_view) :: view
        real(real64), target :: rounded
        ! With -fdefault-real-8, a tolerance such as 1d-9 has 128 bits.
        if (gpushim_fortran_round_quadruple(given, rounded)) then
            view = view_of(o, what, rounded)
        else
            view = view_of(o, what, given)
        end if
        if (view%buffer%id /= 0) call refuse(o, GSH_TYPE_MISMATCH, what//' cannot be a gs_buffer')
        allocate (values(merge(product(shape_of(view)), 0_int64, ok(o))))
        if (ok(o)) call check(o, gsh_view_get_numbers(view, size(values, kind=int64), values))
    end subroutine

    subroutine read_integers(o, what, given, values)
        type(outcome), intent(inout) :: o
        character(*), intent(in) :: what
        type(*), intent(in), target :: given(..)
        integer(int64), allocatable, target, intent(out) :: values(:)
        type(gsh_number), allocatable :: numbers(:)
        type(gsh_view) :: view
        integer :: i
        view = view_of(o, what, given)
        if (view%dtype < GSH_INT8 .or. view%dtype > GSH_INT64) &
            call refuse(o, GSH_TYPE_MISMATCH, what//' must be of type integer')
        call read_numbers(o, what, given, numbers)
        allocate (values(size(numbers)))
        do i = 1, size(values)
            call check(o, gsh_number_convert(numbers(i), GSH_INT64, c_loc(values(i))))
        end do
    end subroutine

    subroutine read_reals(o, what, given, values)
        type(outcome), intent(inout) :: o
        character(*), intent(in) :: what
        type(*), intent(in), target :: given(..)
        real(real64), allocatable, target, intent(out) :: values(:)
        type(gsh_number), allocatable :: numbers(:)
        integer :: i
        call read_numbers(o, what, given, numbers)
        allocate (values(size(numbers)), source=0.0_real64)
        do i = 1, size(values)
            if (gsh_number_convert(numbers(i), GSH_FLOAT64, c_loc(values(i))) /= GSH_OK) &
                call refuse(o, GSH_TYPE_MISMATCH, what//' must be of type real or integer')
        end do
    end subroutine

    type(gsh_number) function number_of(o, what, given) result(value)
        type(outcome), intent(inout) :: o
        character(*), intent(in) :: what
        type(*), intent(in), target :: given(..)
        type(gsh_number), allocatable :: values(:)
        call read_numbers(o, what, given, values)
        if (size(values) /= 1) call refuse(o, GSH_SHAPE_MISMATCH, what//' must be one number')
        value = gsh_number()
        if (ok(o)) value = values(1)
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

    ! Reads one value for all of `count` dimensions, or one for each.
    function spread_over(o, what, given, count) result(values)
        type(outcome), intent(inout) :: o
        character(*), intent(in) :: what
        real(real64), intent(in) :: given(:)
        integer(int32), intent(in) :: count
        real(real64) :: values(GSH_MAX_NDIM)
        values = 0
        if (.not. ok(o)) return
        if (size(given) == 1) then
            values(:count) = given(1)
        else if (size(given) == count) then
            values(:count) = given
        else
            call refuse(o, GSH_SHAPE_MISMATCH, what//' must be one value, or one for each of '// &
                        spelled([int(count, int64)])//' dimensions')
        end if
    end function

    function reals_for(o, what, given, count) result(values)
        type(outcome), intent(inout) :: o
        character(*), intent(in) :: what
        type(*), intent(in), target :: given(..)
        integer(int32), intent(in) :: count
        real(real64) :: values(GSH_MAX_NDIM)
        real(real64), allocatable :: found(:)
        call read_reals(o, what, given, found)
        values = spread_over(o, what, found, count)
    end function

    ! The bits of the one number with which `target` is to be filled. A value of that very type
    ! keeps its own, as a signalling NaN or an unsigned integer needs.
    function element_for(o, target, value) result(bits)
        type(outcome), intent(inout) :: o
        type(gsh_view), intent(in) :: target
        type(*), intent(in), target :: value(..)
        integer(int64), target :: bits(2)
        integer(int8), pointer :: stored(:)
        type(gsh_view) :: given
        type(gsh_number) :: number
        bits = 0
        given = view_of(o, 'value', value)
        call match_sign(given, target%dtype)
        if (given%ndim /= 0 .or. given%buffer%id /= 0) &
            call refuse(o, GSH_SHAPE_MISMATCH, 'value must be one number')
        if (.not. ok(o)) return
        if (given%dtype == target%dtype) then
            call c_f_pointer(given%host, stored, [element_size(given%dtype)])
            bits = transfer([stored, spread(0_int8, 1, 16)], bits, size(bits))
        else
            number = number_of(o, 'value', value)
            call check(o, gsh_number_convert(number, target%dtype, c_loc(bits)))
        end if
    end function
end module
