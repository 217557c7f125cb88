! The outcome of a call. It keeps the first failure, so a procedure can take its steps in a row and
! test it only before those that do work.
module gpushim_errors
    use, intrinsic :: iso_fortran_env, only: int8, int16, int32, int64
    use gpushim_raw
    implicit none
    private
    public :: outcome, ok, check, refuse, report

    type :: outcome
        integer(int32) :: status = GSH_OK
        character(:), allocatable :: message
    end type

contains

    pure logical function ok(o)
        type(outcome), intent(in) :: o
        ok = o%status == GSH_OK
    end function

    pure subroutine refuse(o, status, message)
        type(outcome), intent(inout) :: o
        integer(int32), intent(in) :: status
        character(*), intent(in) :: message
        if (.not. ok(o)) return
        o%status = status
        o%message = message
    end subroutine

    ! Takes the status of a C call, and its message in Fortran's terms.
    subroutine check(o, status)
        type(outcome), intent(inout) :: o
        integer(int32), intent(in) :: status
        character(:), allocatable :: text
        integer(int64) :: length
        if (status == GSH_OK) return
        length = gsh_error_describe(GSH_AXES_FORTRAN, capacity=0_int64)
        allocate (character(length + 1) :: text)
        length = gsh_error_describe(GSH_AXES_FORTRAN, text, length + 1)
        call refuse(o, status, text(:length))
    end subroutine

    subroutine store(status, stat)
        integer(int32), intent(in) :: status
        class(*), intent(inout) :: stat
        select type (stat)
        type is (integer(int8))
            stat = int(status, int8)
        type is (integer(int16))
            stat = int(status, int16)
        type is (integer(int32))
            stat = status
        type is (integer(int64))
            stat = status
        class default
            error stop 'gpushim: stat must be of type integer'
        end select
    end subroutine

    ! Ends a public procedure as an allocate statement ends.
    subroutine report(o, stat, errmsg)
        type(outcome), intent(in) :: o
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        if (present(stat)) call store(o%status, stat)
        if (ok(o)) return
        if (.not. present(stat)) error stop 'gpushim: '//o%message
        if (present(errmsg)) errmsg = o%message
    end subroutine
end module
