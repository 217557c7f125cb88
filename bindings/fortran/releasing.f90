! gs_release frees an object and makes the variable null. Releasing a null one does nothing, and
! any use of an alias that is left is refused.
module gpushim_releasing
    use, intrinsic :: iso_fortran_env, only: int32, int64
    use gpushim_communicators
    use gpushim_errors
    use gpushim_handles
    use gpushim_placing
    use gpushim_raw
    implicit none
    private
    public :: gs_release

    interface gs_release
        procedure :: release_buffer, release_object
    end interface

contains

    ! C's releases leave the message of an earlier failure as it is.
    subroutine check_release(o, status)
        type(outcome), intent(inout) :: o
        integer(int32), intent(in) :: status
        if (status /= GSH_OK) call refuse(o, status, &
            'the object was already released, through an alias or a section of it')
    end subroutine

    ! Only the release that succeeds may let go of the ranks: an alias shares its hold on them.
    subroutine check_spread_release(o, id, status, ranks)
        type(outcome), intent(inout) :: o
        integer(int64), intent(inout) :: id
        integer(int32), intent(in) :: status
        type(gs_communicator), intent(inout) :: ranks
        call check_release(o, status)
        if (ok(o) .and. id /= 0) call drop_ranks(ranks)
        id = 0
    end subroutine

    subroutine release_buffer(buffer, stat, errmsg)
        type(gs_buffer), intent(inout) :: buffer
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        call check_release(o, gsh_buffer_release(buffer%view%buffer))
        buffer%view = gsh_view()
        call report(o, stat, errmsg)
    end subroutine

    ! It waits for the copy, so any stream will do.
    subroutine write_back(o, mapping)
        type(outcome), intent(inout) :: o
        type(gs_mapping), intent(in) :: mapping
        type(gsh_stream) :: queue
        if (mapping%handle%id == 0) return
        queue = queue_on(o, mapping)
        if (ok(o)) call check(o, gsh_mapping_unmap(queue, mapping%handle))
    end subroutine

    subroutine release_object(object, stat, errmsg)
        class(gs_object), intent(inout) :: object
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        select type (object)
        type is (gs_stream)
            call check_release(o, gsh_stream_release(object%handle))
            object%handle%id = 0
        type is (gs_event)
            call check_release(o, gsh_event_release(object%handle))
            object%handle%id = 0
        type is (gs_mapping)
            call write_back(o, object)
            call check_release(o, gsh_mapping_release(object%handle))
            object%handle%id = 0
        type is (gs_array)
            call check_release(o, gsh_array_release(object%handle))
            object%handle%id = 0
        type is (gs_texture)
            call check_release(o, gsh_texture_release(object%handle))
            object%handle%id = 0
        type is (gs_surface)
            call check_release(o, gsh_surface_release(object%handle))
            object%handle%id = 0
        type is (gs_module)
            call check_release(o, gsh_module_release(object%handle))
            object%handle%id = 0
        type is (gs_kernel)
            call check_release(o, gsh_kernel_release(object%handle))
            object%handle%id = 0
        type is (gs_launch)
            call check_release(o, gsh_launch_release(object%handle))
            object%handle%id = 0
        type is (gs_graph)
            call check_release(o, gsh_graph_release(object%handle))
            object%handle%id = 0
        type is (gs_matrix)
            call check_spread_release(o, object%handle%id, gsh_csr_release(object%handle), &
                                      object%ranks)
        type is (gs_operator)
            call check_spread_release(o, object%handle%id, gsh_operator_release(object%handle), &
                                      object%ranks)
        type is (gs_solver)
            call check_spread_release(o, object%handle%id, gsh_solver_release(object%handle), &
                                      object%ranks)
        type is (gs_communicator)
            call check_release(o, release_communicator(object))
        end select
        call report(o, stat, errmsg)
    end subroutine
end module
