! Reads single integers and logicals. They may be of any kind, since a program's default kinds need
! not be those that this module was compiled with.
module gpushim_scalars
    use, intrinsic :: iso_fortran_env, only: int8, int16, int32, int64
    use gpushim_errors
    use gpushim_raw
    use gpushim_text
    implicit none
    private
    public :: int64_of, int32_of, is_set, logical32, logical64

    ! Compilers number the kinds of logicals as they do those of integers.
    integer, parameter :: logical32 = int32, logical64 = int64

contains

    integer(int64) function int64_of(o, what, given) result(value)
        type(outcome), intent(inout) :: o
        character(*), intent(in) :: what
        class(*), intent(in) :: given
        value = 0
        select type (given)
        type is (integer(int8))
            value = given
        type is (integer(int16))
            value = given
        type is (integer(int32))
            value = given
        type is (integer(int64))
            value = given
        class default
            call refuse(o, GSH_TYPE_MISMATCH, what//' must be of type integer')
        end select
    end function

    integer(int32) function int32_of(o, what, given) result(value)
        type(outcome), intent(inout) :: o
        character(*), intent(in) :: what
        class(*), intent(in) :: given
        integer(int64) :: wide
        wide = int64_of(o, what, given)
        value = 0
        if (wide >= -huge(value) .and. wide <= huge(value)) then
            value = int(wide, int32)
        else
            call refuse(o, GSH_OUT_OF_RANGE, what//' is out of range: '//spelled([wide]))
        end if
    end function

    ! False for an absent flag.
    logical function is_set(o, what, flag)
        type(outcome), intent(inout) :: o
        character(*), intent(in) :: what
        class(*), intent(in), optional :: flag
        is_set = .false.
        if (.not. present(flag)) return
        select type (flag)
        type is (logical(int8))
            is_set = flag
        type is (logical(int16))
            is_set = flag
        type is (logical(logical32))
            is_set = flag
        type is (logical(logical64))
            is_set = flag
        class default
            call refuse(o, GSH_TYPE_MISMATCH, what//' must be of type logical')
        end select
    end function
end module
