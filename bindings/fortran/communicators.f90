! Communicators, and the calls that all their ranks make together.
module gpushim_communicators
    use, intrinsic :: iso_c_binding, only: c_null_char
    use, intrinsic :: iso_fortran_env, only: int32
    use gpushim_errors
    use gpushim_handles
    use gpushim_raw
    implicit none
    private
    public :: gs_communicator
    public :: ranks_of, given_ranks, begin_together, end_together, hold_ranks, drop_ranks
    public :: release_communicator

    interface gs_communicator
        procedure :: create_communicator
    end interface

contains

    ! From functions of your own. The module gpushim_mpi makes one from MPI's.
    type(gs_communicator) function create_communicator(desc, stat, errmsg) result(comm)
        type(gsh_communicator_desc), intent(in) :: desc
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        comm%handle = gsh_communicator()
        comm%users => null()
        call check(o, gsh_communicator_create(desc, comm%handle))
        if (ok(o)) allocate (comm%users)
        call report(o, stat, errmsg)
    end function

    ! Null for an object of one process.
    type(gs_communicator) function ranks_of(object) result(ranks)
        class(gs_object), intent(in) :: object
        ranks = gs_communicator(handle=gsh_communicator())
        select type (object)
        type is (gs_matrix)
            ranks = object%ranks
        type is (gs_solver)
            ranks = object%ranks
        type is (gs_operator)
            ranks = object%ranks
        end select
    end function

    ! Whether `users` may be read.
    logical function is_alive(ranks)
        type(gs_communicator), intent(in) :: ranks
        type(gsh_communicator_info) :: info
        is_alive = ranks%handle%id /= 0
        if (is_alive) is_alive = gsh_communicator_get_info(ranks%handle, info) == GSH_OK
    end function

    logical function is_released(comm)
        type(gs_communicator), intent(in) :: comm
        is_released = .not. is_alive(comm)
        if (.not. is_released .and. associated(comm%users)) is_released = comm%users%released
    end function

    type(gs_communicator) function given_ranks(o, comm) result(ranks)
        type(outcome), intent(inout) :: o
        type(gs_communicator), intent(in), optional :: comm
        ranks = gs_communicator(handle=gsh_communicator())
        if (.not. present(comm)) return
        ranks = comm
        ! C would take a null one for none.
        if (is_released(comm)) call refuse(o, GSH_INVALID_HANDLE, 'comm was released or never made')
    end function

    ! Gives what to pass to end_together, which is null if there is nobody to tell.
    type(gsh_communicator) function begin_together(o, ranks) result(begun)
        type(outcome), intent(inout) :: o
        type(gs_communicator), intent(in) :: ranks
        integer(int32) :: status
        begun = gsh_communicator()
        if (ranks%handle%id == 0) return
        status = gsh_communicator_begin(ranks%handle)
        if (status == GSH_OK) begun = ranks%handle
        ! The object's own handle will tell better that it was released.
        if (status /= GSH_INVALID_HANDLE) call check(o, status)
    end function

    ! Gives all ranks the first failure of any. How a solve ended is the same on all already.
    subroutine end_together(o, begun)
        type(outcome), intent(inout) :: o
        type(gsh_communicator), intent(in) :: begun
        integer(int32) :: status
        if (begun%id == 0) return
        if (ok(o) .or. (o%status >= GSH_OUT_OF_ITERATIONS .and. o%status <= GSH_STAGNATED)) then
            status = gsh_communicator_end(begun, GSH_OK)
        else
            status = gsh_communicator_end(begun, o%status, o%message//c_null_char)
        end if
        if (status == GSH_OK) return
        o%status = GSH_OK
        call check(o, status)
    end subroutine

    ! For an object that has been made, and keeps what this gives.
    type(gs_communicator) function hold_ranks(ranks) result(held)
        type(gs_communicator), intent(in) :: ranks
        held = ranks
        if (associated(held%users)) held%users%count = held%users%count + 1
    end function

    subroutine drop_ranks(ranks)
        type(gs_communicator), intent(inout) :: ranks
        integer(int32) :: status
        if (.not. associated(ranks%users)) return
        ranks%users%count = ranks%users%count - 1
        if (ranks%users%count == 0) then
            status = gsh_communicator_release(ranks%handle)
            deallocate (ranks%users)
        end if
        ranks%users => null()
    end subroutine

    integer(int32) function release_communicator(comm) result(status)
        type(gs_communicator), intent(inout) :: comm
        if (.not. associated(comm%users)) then
            status = gsh_communicator_release(comm%handle)
        else if (is_released(comm)) then
            status = GSH_INVALID_HANDLE
        else
            status = GSH_OK
            comm%users%released = .true.
            call drop_ranks(comm)
        end if
        comm%handle%id = 0
        comm%users => null()
    end function
end module
