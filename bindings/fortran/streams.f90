! Streams and events.
module gpushim_streams
    use, intrinsic :: iso_c_binding, only: c_ptr
    use, intrinsic :: iso_fortran_env, only: int32, real64
    use gpushim_errors
    use gpushim_handles
    use gpushim_operands
    use gpushim_placing
    use gpushim_raw
    use gpushim_scalars
    implicit none
    private
    public :: gs_stream, gs_adopt_stream, gs_record, gs_wait, gs_synchronize, gs_query
    public :: gs_seconds_since

    interface gs_stream
        procedure :: create_stream
    end interface

    interface gs_synchronize
        procedure :: synchronize_device, synchronize_stream, synchronize_event
    end interface

    interface gs_query
        procedure :: query_stream, query_event
    end interface

contains

    type(gs_stream) function create_stream(device, non_blocking, stat, errmsg) result(stream)
        type(gs_device), intent(in), optional :: device
        class(*), intent(in), optional :: non_blocking
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_stream_desc) :: desc
        type(gsh_device) :: home
        stream%handle = gsh_stream()
        if (is_set(o, 'non_blocking', non_blocking)) desc%flags = GSH_STREAM_NON_BLOCKING
        home = given_device(o, device)
        if (ok(o)) call check(o, gsh_stream_create(home, desc, stream%handle))
        call report(o, stat, errmsg)
    end function

    ! Another library's cudaStream_t, which must outlive the result.
    type(gs_stream) function gs_adopt_stream(native, device, stat, errmsg) result(stream)
        type(c_ptr), intent(in) :: native
        type(gs_device), intent(in), optional :: device
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_device) :: home
        stream%handle = gsh_stream()
        home = given_device(o, device)
        if (ok(o)) call check(o, gsh_stream_adopt(home, native, stream%handle))
        call report(o, stat, errmsg)
    end function

    ! An event that is done when the work queued so far is.
    type(gs_event) function gs_record(stream, device, stat, errmsg) result(event)
        type(gs_stream), intent(in), optional :: stream
        type(gs_device), intent(in), optional :: device
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_stream) :: queue
        event%handle = gsh_event()
        queue = queue_for(o, [gsh_view ::], device, stream)
        if (ok(o)) call check(o, gsh_event_record(queue, event%handle))
        call report(o, stat, errmsg)
    end function

    ! Makes the stream's later work wait for the event.
    subroutine gs_wait(stream, event, stat, errmsg)
        type(gs_stream), intent(in) :: stream
        type(gs_event), intent(in) :: event
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        call check(o, gsh_stream_wait_event(stream%handle, event%handle))
        call report(o, stat, errmsg)
    end subroutine

    subroutine synchronize_device(device, stat, errmsg)
        type(gs_device), intent(in), optional :: device
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_device) :: home
        home = given_device(o, device)
        call check(o, gsh_device_synchronize(home))
        call report(o, stat, errmsg)
    end subroutine

    subroutine synchronize_stream(stream, stat, errmsg)
        type(gs_stream), intent(in) :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        call check(o, gsh_stream_synchronize(stream%handle))
        call report(o, stat, errmsg)
    end subroutine

    subroutine synchronize_event(event, stat, errmsg)
        type(gs_event), intent(in) :: event
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        call check(o, gsh_event_synchronize(event%handle))
        call report(o, stat, errmsg)
    end subroutine

    logical function query_stream(stream, stat, errmsg) result(is_done)
        type(gs_stream), intent(in) :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        integer(int32) :: done
        done = 0
        call check(o, gsh_stream_poll(stream%handle, 0.0_real64, done))
        is_done = done /= 0
        call report(o, stat, errmsg)
    end function

    logical function query_event(event, stat, errmsg) result(is_done)
        type(gs_event), intent(in) :: event
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        integer(int32) :: done
        done = 0
        call check(o, gsh_event_poll(event%handle, 0.0_real64, done))
        is_done = done /= 0
        call report(o, stat, errmsg)
    end function

    ! Waits for both events.
    real(real64) function gs_seconds_since(event, start, stat, errmsg) result(seconds)
        type(gs_event), intent(in) :: event, start
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        seconds = 0
        call check(o, gsh_event_measure(start%handle, event%handle, seconds))
        call report(o, stat, errmsg)
    end function
end module
