! Strings on their way to C and back, and the names of choices.
!
! No function here has a result of deferred length, since gfortran keeps that length in a static
! variable, which threads would share.
module gpushim_text
    use, intrinsic :: iso_c_binding, only: c_null_char
    use, intrinsic :: iso_fortran_env, only: int32, int64
    use gpushim_errors
    use gpushim_raw
    implicit none
    private
    public :: to_c, is_whole, spelled, choice, choose, choose_dtype, dtype_name

    type :: choice
        character(32) :: name
        integer(int32) :: value
    end type

contains

    ! Drops trailing blanks and adds the terminator. Absent text is empty.
    pure subroutine to_c(o, what, given, text)
        type(outcome), intent(inout) :: o
        character(*), intent(in) :: what
        character(*), intent(in), optional :: given
        character(:), allocatable, intent(out) :: text
        text = c_null_char
        if (.not. present(given)) return
        text = given(:verify(given, ' '//c_null_char, back=.true.))//c_null_char
        if (index(text, c_null_char) < len(text)) call refuse(o, GSH_INVALID_ARGUMENT, &
            what//' has a null character inside it, where C would cut it short')
    end subroutine

    ! After C has written to `text`: cuts it to `length`, or else makes room for another try.
    logical function is_whole(o, text, length)
        type(outcome), intent(in) :: o
        character(:), allocatable, intent(inout) :: text
        integer(int64), intent(in) :: length
        is_whole = .true.
        if (.not. ok(o)) then
            text = ''
        else if (length < len(text)) then
            text = text(:length)
        else
            text = repeat(' ', length + 1)
            is_whole = .false.
        end if
    end function

    pure function padded(numbers) result(text)
        integer(int64), intent(in) :: numbers(:)
        character(22*size(numbers)) :: text
        if (size(numbers) > 0) write (text, '(*(i0, :, ", "))') numbers
    end function

    ! "3, 4, 5"
    pure function spelled(numbers) result(text)
        integer(int64), intent(in) :: numbers(:)
        character(len_trim(padded(numbers))) :: text
        text = padded(numbers)
    end function

    ! Looks a name up, whatever its case and the blanks around it. An absent one gives C's default.
    integer(int32) function choose(o, what, given, choices) result(value)
        type(outcome), intent(inout) :: o
        character(*), intent(in) :: what
        character(*), intent(in), optional :: given
        type(choice), intent(in) :: choices(:)
        character(:), allocatable :: names
        integer :: i
        value = 0
        if (.not. present(given)) return
        do i = 1, size(choices)
            if (lowered(adjustl(given)) /= choices(i)%name) cycle
            value = choices(i)%value
            return
        end do
        names = trim(choices(1)%name)
        do i = 2, size(choices)
            names = names//', '//trim(choices(i)%name)
        end do
        call refuse(o, GSH_INVALID_ARGUMENT, &
                    what//' is "'//trim(given)//'", but must be one of '//names)
    end function

    pure function lowered(text)
        character(*), intent(in) :: text
        character(len(text)) :: lowered
        integer :: i
        lowered = text
        do i = 1, len(text)
            if (lge(text(i:i), 'A') .and. lle(text(i:i), 'Z')) &
                lowered(i:i) = achar(iachar(text(i:i)) - iachar('A') + iachar('a'))
        end do
    end function

    ! Blank for a number that is no element type.
    character(16) function dtype_name(dtype) result(name)
        integer(int32), intent(in) :: dtype
        integer(int64) :: length
        name = ''
        length = 0
        if (gsh_dtype_get_name(dtype, name, len(name, int64), length) /= GSH_OK) length = 0
        name(length + 1:) = ''
    end function

    integer(int32) function choose_dtype(o, given) result(dtype)
        type(outcome), intent(inout) :: o
        character(*), intent(in) :: given
        type(choice) :: choices(GSH_BOOL:GSH_COMPLEX128)
        do dtype = GSH_BOOL, GSH_COMPLEX128
            choices(dtype) = choice(dtype_name(dtype), dtype)
        end do
        dtype = choose(o, 'dtype', given, choices)
    end function
end module
