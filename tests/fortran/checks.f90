! Each test prints "pass: " or "FAIL: " and its name, which tests/python/bindings/test_fortran.py counts.
module checks
    use, intrinsic :: iso_c_binding
    use, intrinsic :: iso_fortran_env
    use gpushim
    implicit none

    ! What tests give as stat= and errmsg=.
    integer :: stat
    character(2000) :: errmsg

    character(:), allocatable, private :: current
    integer, private :: checked = 0, failed = 0, failed_tests = 0
    integer(int64), private :: handles

contains

    ! Ends the test before it, and begins another.
    subroutine test(name)
        character(*), intent(in) :: name
        call conclude()
        current = name
        handles = gs_count_handles()
    end subroutine

    subroutine conclude()
        if (.not. allocated(current)) return
        call expect(checked > 0, 'the test checks nothing')
        call expect(gs_count_handles() == handles, 'the test left a handle open')
        print '(2a)', merge('pass: ', 'FAIL: ', failed == 0), current
        flush (output_unit)
        if (failed > 0) failed_tests = failed_tests + 1
        checked = 0
        failed = 0
        deallocate (current)
    end subroutine

    subroutine finish()
        call conclude()
        if (failed_tests > 0) stop 1
    end subroutine

    subroutine expect(holds, note)
        logical, intent(in) :: holds
        character(*), intent(in), optional :: note
        checked = checked + 1
        if (holds) return
        failed = failed + 1
        print '(a, i0, a)', '  check ', checked, ' failed'
        if (present(note)) print '(2a)', '  ', trim(note)
    end subroutine

    ! The last call failed with this status, and its message has these words.
    subroutine refused(status, words)
        integer(int32), intent(in) :: status
        character(*), intent(in) :: words
        character(12) :: found
        write (found, '(i0)') stat
        call expect(stat == status .and. index(errmsg, words) > 0, trim(found)//': '//errmsg)
        stat = -1
        errmsg = ''
    end subroutine

    ! 1, 2, 3 and so on.
    pure function ramp(n)
        integer, intent(in) :: n
        real :: ramp(n)
        integer :: i
        ramp = [(i, i=1, n)]
    end function
end module
