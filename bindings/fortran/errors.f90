! The outcome of a call. It keeps the first failure, so a procedure can take its steps in a row and
! test it only before those that do work.
module gpushim_errors
    use, intrinsic :: iso_fortran_env, only: int32, int64
    use gpushim_raw
    implicit none
    private
    public :: outcome, ok, check, refuse, report

    type :: outcome
        integer :: status = GSH_OK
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

    ! Takes the status of a C call, and its message, whose shapes may be `in_our_order` already.
    subroutine check(o, status, in_our_order)
        type(outcome), intent(inout) :: o
        integer(int32), intent(in) :: status
        logical, intent(in), optional :: in_our_order
        character(*), parameter :: note = ' (shapes are in C''s order, the reverse of Fortran''s)'
        character(:), allocatable :: text
        integer(int64) :: length
        if (status == GSH_OK) return
        length = gsh_error_get_message(capacity=0_int64)
        allocate (character(length + 1) :: text)
        length = gsh_error_get_message(text, length + 1)
        text = text(:length)
        if (status == GSH_SHAPE_MISMATCH .and. index(text, 'shape (') > 0 .and. &
            index(text, note) == 0 .and. .not. present(in_our_order)) text = text//note
        call refuse(o, status, text)
    end subroutine

    ! Ends a public procedure as an allocate statement ends.
    subroutine report(o, stat, errmsg)
        type(outcome), intent(in) :: o
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        if (present(stat)) stat = o%status
        if (ok(o)) return
        if (.not. present(stat)) error stop 'gpushim: '//o%message
        if (present(errmsg)) errmsg = o%message
    end subroutine
end module
