! Arrays, CUDA's opaque image storage, and surfaces. A fetch at (x, y, z) reads a(x+1, y+1, z+1).
! Channels are the first dimension, and cube faces, then layers, the last.
module gpushim_arrays
    use, intrinsic :: iso_c_binding, only: c_loc
    use, intrinsic :: iso_fortran_env, only: int32, int64
    use gpushim_errors
    use gpushim_handles
    use gpushim_operands
    use gpushim_placing
    use gpushim_raw
    use gpushim_scalars
    use gpushim_settings
    use gpushim_text
    implicit none
    private
    public :: gs_array, gs_empty_array, gs_copy_from, gs_download, gs_surface, describe_array

    interface gs_array
        procedure :: upload_array
    end interface

    interface gs_copy_from
        procedure :: write_array
    end interface

    interface gs_download
        procedure :: read_array
    end interface

    interface gs_surface
        procedure :: create_surface
    end interface

    type(choice), parameter :: kinds(*) = [choice('plain', GSH_ARRAY_PLAIN), &
        choice('layered', GSH_ARRAY_LAYERED), choice('cubemap', GSH_ARRAY_CUBEMAP), &
        choice('layered_cubemap', GSH_ARRAY_LAYERED_CUBEMAP)]

contains

    type(gsh_array_desc) function describe_array(o, kind, channels, writable) result(desc)
        type(outcome), intent(inout) :: o
        character(*), intent(in), optional :: kind
        class(*), intent(in), optional :: channels, writable
        desc = gsh_array_desc()
        desc%kind = choose(o, 'kind', kind, kinds)
        if (present(channels)) desc%channels = int32_of(o, 'channels', channels)
        if (is_set(o, 'writable', writable)) desc%writable = 1
    end function

    type(gs_array) function upload_array(a, kind, channels, writable, unsigned, label, device, &
            stream, stat, errmsg) result(array)
        type(*), intent(in), target :: a(..)
        character(*), intent(in), optional :: kind, label
        class(*), intent(in), optional :: channels, writable, unsigned
        type(gs_device), intent(in), optional :: device
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        character(:), allocatable, target :: c_label
        type(gsh_array_desc) :: desc
        type(gsh_view) :: source
        type(gsh_stream) :: queue
        array%handle = gsh_array()
        source = view_of(o, 'a', a)
        call make_unsigned(o, source, unsigned)
        desc = describe_array(o, kind, channels, writable)
        call to_c(o, 'label', label, c_label)
        desc%label = c_loc(c_label)
        queue = queue_for(o, [source], device, stream, copy=.true.)
        if (ok(o)) call check(o, gsh_array_create(queue, source, desc, array%handle))
        call report(o, stat, errmsg)
    end function

    type(gs_array) function gs_empty_array(shape, dtype, kind, channels, writable, label, device, &
            stream, stat, errmsg) result(array)
        type(*), intent(in), target :: shape(..)
        character(*), intent(in) :: dtype
        character(*), intent(in), optional :: kind, label
        class(*), intent(in), optional :: channels, writable
        type(gs_device), intent(in), optional :: device
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        character(:), allocatable, target :: c_label
        integer(int64), allocatable :: extents(:)
        type(gsh_array_desc) :: desc
        type(gsh_stream) :: queue
        integer(int32) :: code, ndim
        array%handle = gsh_array()
        call read_integers(o, 'shape', shape, extents)
        ndim = size(extents, kind=int32)
        extents = extents(ndim:1:-1)
        code = choose_dtype(o, dtype)
        desc = describe_array(o, kind, channels, writable)
        call to_c(o, 'label', label, c_label)
        desc%label = c_loc(c_label)
        queue = queue_for(o, [gsh_view ::], device, stream)
        if (ok(o)) call check(o, gsh_array_allocate(queue, code, ndim, extents, desc, array%handle))
        call report(o, stat, errmsg)
    end function

    ! Leaves `start` unallocated for the whole array, which then passes as an absent argument.
    subroutine prepare_copy(o, array, origin, stream, view, start, queue)
        type(outcome), intent(inout) :: o
        type(gs_array), intent(in) :: array
        type(*), intent(in), target, optional :: origin(..)
        type(gs_stream), intent(in), optional :: stream
        type(gsh_view), intent(inout) :: view
        integer(int64), allocatable, intent(out) :: start(:)
        type(gsh_stream), intent(out) :: queue
        type(gsh_array_info) :: info
        call check(o, gsh_array_get_info(array%handle, info))
        call match_sign(view, info%dtype)
        queue = queue_on(o, array, stream)
        if (.not. present(origin)) return
        call read_integers(o, 'origin', origin, start)
        if (info%channels > 1 .and. size(start) == info%ndim - 1) start = [1_int64, start]
        if (size(start) /= info%ndim) call refuse(o, GSH_SHAPE_MISMATCH, 'origin is ('// &
            spelled(start)//'), but the array has rank '//spelled([int(info%ndim, int64)]))
        if (.not. ok(o)) return
        start = max(start(info%ndim:1:-1), -huge(start)) - 1
    end subroutine

    ! Fills the array, or the region of it whose first subscripts are `origin`.
    subroutine write_array(array, source, origin, stream, stat, errmsg)
        type(gs_array), intent(in) :: array
        type(*), intent(in), target :: source(..)
        type(*), intent(in), target, optional :: origin(..)
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        integer(int64), allocatable :: start(:)
        type(gsh_view) :: view
        type(gsh_stream) :: queue
        view = view_of(o, 'source', source)
        call prepare_copy(o, array, origin, stream, view, start, queue)
        if (ok(o)) call check(o, gsh_array_write(queue, array%handle, start, view))
        call report(o, stat, errmsg)
    end subroutine

    subroutine read_array(array, out, origin, stream, stat, errmsg)
        type(gs_array), intent(in) :: array
        type(*), intent(inout), target :: out(..)
        type(*), intent(in), target, optional :: origin(..)
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        integer(int64), allocatable :: start(:)
        type(gsh_view) :: view
        type(gsh_stream) :: queue
        view = view_of(o, 'out', out)
        call prepare_copy(o, array, origin, stream, view, start, queue)
        if (ok(o)) call check(o, gsh_array_read(queue, array%handle, start, view))
        call report(o, stat, errmsg)
    end subroutine

    type(gs_surface) function create_surface(array, stat, errmsg) result(surface)
        type(gs_array), intent(in) :: array
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        surface%handle = gsh_surface()
        call check(o, gsh_surface_create(array%handle, surface%handle))
        call report(o, stat, errmsg)
    end function
end module
