! Asks C where work runs.
module gpushim_placing
    use, intrinsic :: iso_fortran_env, only: int32, int64
    use gpushim_errors
    use gpushim_handles
    use gpushim_raw
    implicit none
    private
    public :: given_device, id_of, queue_on, queue_for

contains

    type(gsh_device) function given_device(o, device) result(home)
        type(outcome), intent(inout) :: o
        type(gs_device), intent(in), optional :: device
        home = gsh_device()
        if (present(device)) then
            home = device%handle
        else if (ok(o)) then
            call check(o, gsh_device_find(out=home))
        end if
    end function

    ! Every object starts with its handle.
    integer(int64) function id_of(object)
        class(gs_object), intent(in) :: object
        id_of = transfer(object, id_of)
    end function

    type(gsh_stream) function choose_queue(o, ids, flags, device, stream) result(queue)
        type(outcome), intent(inout) :: o
        integer(int64), intent(in) :: ids(:)
        integer(int32), intent(in) :: flags
        type(gs_device), intent(in), optional :: device
        type(gs_stream), intent(in), optional :: stream
        integer(int64), allocatable :: named(:)
        allocate (named, source=ids)
        if (present(stream)) named = [named, stream%handle%id]
        if (present(device)) named = [named, device%handle%id]
        queue = gsh_stream()
        if (ok(o)) call check(o, &
            gsh_stream_choose(named, size(named, kind=int64), flags, stream=queue))
    end function

    ! For work on an object.
    type(gsh_stream) function queue_on(o, object, stream) result(queue)
        type(outcome), intent(inout) :: o
        class(gs_object), intent(in) :: object
        type(gs_stream), intent(in), optional :: stream
        queue = choose_queue(o, [id_of(object)], 0_int32, stream=stream)
    end function

    ! For work on views, or for a `copy` between them.
    type(gsh_stream) function queue_for(o, views, device, stream, copy) result(queue)
        type(outcome), intent(inout) :: o
        type(gsh_view), intent(in) :: views(:)
        type(gs_device), intent(in), optional :: device
        type(gs_stream), intent(in), optional :: stream
        logical, intent(in), optional :: copy
        integer(int64) :: ids(size(views))
        integer(int32) :: flags
        ids = views%buffer%id
        flags = 0
        if (present(copy)) flags = merge(GSH_CHOOSE_FOR_COPY, 0_int32, copy)
        queue = choose_queue(o, pack(ids, ids /= 0), flags, device, stream)
    end function
end module
