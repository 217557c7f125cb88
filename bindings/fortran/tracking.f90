! What memory is alive. Without `device`, each of these is about the default device.
module gpushim_tracking
    use, intrinsic :: iso_fortran_env, only: int64
    use gpushim_errors
    use gpushim_handles
    use gpushim_placing
    use gpushim_raw
    use gpushim_settings
    use gpushim_text
    implicit none
    private
    public :: gs_memory_stats, gs_memory_report, gs_set_memory_limit, gs_trim, gs_count_handles

contains

    type(gsh_memory_stats) function gs_memory_stats(device, stat, errmsg) result(stats)
        type(gs_device), intent(in), optional :: device
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_device) :: home
        stats = gsh_memory_stats()
        home = given_device(o, device)
        call check(o, gsh_device_get_memory_stats(home, stats))
        call report(o, stat, errmsg)
    end function

    ! The totals, then a line for each live allocation, with its label.
    function gs_memory_report(device, stat, errmsg) result(text)
        character(:), allocatable :: text
        type(gs_device), intent(in), optional :: device
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_device) :: home
        integer(int64) :: length
        home = given_device(o, device)
        text = ''
        do
            call check(o, gsh_device_report_memory(home, text, len(text, int64), length))
            if (is_whole(o, text, length)) exit
        end do
        call report(o, stat, errmsg)
    end function

    ! huge(0_int64) lifts the limit.
    subroutine gs_set_memory_limit(nbytes, device, stat, errmsg)
        type(*), intent(in), target :: nbytes(..)
        type(gs_device), intent(in), optional :: device
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_device) :: home
        integer(int64) :: limit
        limit = integer_of(o, 'nbytes', nbytes)
        home = given_device(o, device)
        if (ok(o)) call check(o, gsh_device_set_memory_limit(home, limit))
        call report(o, stat, errmsg)
    end subroutine

    ! Gives the pool's unused memory back to the driver.
    subroutine gs_trim(device, stat, errmsg)
        type(gs_device), intent(in), optional :: device
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_device) :: home
        home = given_device(o, device)
        call check(o, gsh_device_trim(home))
        call report(o, stat, errmsg)
    end subroutine

    ! The objects that the process has made and not released.
    integer(int64) function gs_count_handles()
        gs_count_handles = gsh_library_count_handles()
    end function
end module
