! Making buffers, and copying to and from them.
module gpushim_buffers
    use, intrinsic :: iso_c_binding, only: c_loc
    use, intrinsic :: iso_fortran_env, only: int32, int64
    use gpushim_errors
    use gpushim_handles
    use gpushim_operands
    use gpushim_placing
    use gpushim_raw
    use gpushim_settings
    use gpushim_text
    implicit none
    private
    public :: gs_empty, gs_zeros, gs_upload, gs_empty_pitched
    public :: gs_download, gs_copy_from, gs_fill

    interface gs_download
        procedure :: download_buffer
    end interface

    interface gs_copy_from
        procedure :: copy_to_buffer
    end interface

    type(choice), parameter :: memories(*) = [choice('pooled', GSH_MEMORY_POOLED), &
        choice('plain', GSH_MEMORY_PLAIN), choice('pinned', GSH_MEMORY_PINNED)]

contains

    type(gs_buffer) function new_buffer(o, queue, dtype, extents, memory, label) result(buffer)
        type(outcome), intent(inout) :: o
        type(gsh_stream), intent(in) :: queue
        integer(int32), intent(in) :: dtype
        integer(int64), intent(in) :: extents(:)
        character(*), intent(in), optional :: memory, label
        character(:), allocatable, target :: c_label
        type(gsh_buffer_desc) :: desc
        integer(int64) :: nbytes
        call to_c(o, 'label', label, c_label)
        desc%label = c_loc(c_label)
        desc%memory = choose(o, 'memory', memory, memories)
        call dense_view(o, dtype, extents, buffer%view, nbytes)
        if (ok(o)) call check(o, gsh_buffer_allocate(queue, nbytes, desc, buffer%view%buffer))
    end function

    ! A call that fails gives a null buffer, and holds no memory.
    subroutine drop_on_failure(o, buffer)
        type(outcome), intent(inout) :: o
        type(gs_buffer), intent(inout) :: buffer
        if (ok(o)) return
        call check(o, gsh_buffer_release(buffer%view%buffer))
        buffer%view = gsh_view()
    end subroutine

    type(gs_buffer) function new_shaped(o, shape, dtype, zeroed, memory, label, device, &
            stream) result(buffer)
        type(outcome), intent(inout) :: o
        type(*), intent(in), target :: shape(..)
        character(*), intent(in) :: dtype
        logical, intent(in) :: zeroed
        character(*), intent(in), optional :: memory, label
        type(gs_device), intent(in), optional :: device
        type(gs_stream), intent(in), optional :: stream
        integer(int64), allocatable :: extents(:)
        integer(int64), target :: zero(2)
        type(gsh_stream) :: queue
        integer(int32) :: code
        call read_integers(o, 'shape', shape, extents)
        code = choose_dtype(o, dtype)
        queue = queue_for(o, [gsh_view ::], device, stream)
        buffer = new_buffer(o, queue, code, extents, memory, label)
        zero = 0
        if (zeroed .and. ok(o)) call check(o, gsh_view_fill(queue, buffer%view, c_loc(zero)))
        call drop_on_failure(o, buffer)
    end function

    type(gs_buffer) function gs_empty(shape, dtype, memory, label, device, stream, stat, errmsg)
        type(*), intent(in), target :: shape(..)
        character(*), intent(in) :: dtype
        character(*), intent(in), optional :: memory, label
        type(gs_device), intent(in), optional :: device
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        gs_empty = new_shaped(o, shape, dtype, .false., memory, label, device, stream)
        call report(o, stat, errmsg)
    end function

    type(gs_buffer) function gs_zeros(shape, dtype, memory, label, device, stream, stat, errmsg)
        type(*), intent(in), target :: shape(..)
        character(*), intent(in) :: dtype
        character(*), intent(in), optional :: memory, label
        type(gs_device), intent(in), optional :: device
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        gs_zeros = new_shaped(o, shape, dtype, .true., memory, label, device, stream)
        call report(o, stat, errmsg)
    end function

    ! A new, contiguous copy of a host array or of a buffer.
    type(gs_buffer) function gs_upload(a, unsigned, memory, label, device, stream, stat, &
            errmsg) result(buffer)
        type(*), intent(in), target :: a(..)
        class(*), intent(in), optional :: unsigned
        character(*), intent(in), optional :: memory, label
        type(gs_device), intent(in), optional :: device
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_view) :: source
        type(gsh_stream) :: queue
        source = view_of(o, 'a', a)
        call make_unsigned(o, source, unsigned)
        queue = queue_for(o, [source], device, stream, copy=.true.)
        buffer = new_buffer(o, queue, source%dtype, shape_of(source), memory, label)
        queue = queue_for(o, [buffer%view, source], stream=stream, copy=.true.)
        if (ok(o)) call check(o, gsh_view_copy(queue, buffer%view, source))
        call drop_on_failure(o, buffer)
        call report(o, stat, errmsg)
    end function

    ! As gs_empty, with the last dimension's stride padded as an image for gs_texture needs.
    type(gs_buffer) function gs_empty_pitched(shape, dtype, memory, label, device, stream, stat, &
            errmsg) result(buffer)
        type(*), intent(in), target :: shape(..)
        character(*), intent(in) :: dtype
        character(*), intent(in), optional :: memory, label
        type(gs_device), intent(in), optional :: device
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        character(:), allocatable, target :: c_label
        integer(int64), allocatable :: extents(:)
        type(gsh_buffer_desc) :: desc
        type(gsh_view) :: dense
        type(gsh_stream) :: queue
        integer(int64) :: nbytes
        integer(int32) :: code
        call read_integers(o, 'shape', shape, extents)
        code = choose_dtype(o, dtype)
        call dense_view(o, code, extents, dense, nbytes)
        call to_c(o, 'label', label, c_label)
        desc%label = c_loc(c_label)
        desc%memory = choose(o, 'memory', memory, memories)
        queue = queue_for(o, [gsh_view ::], device, stream)
        if (ok(o)) call check(o, &
            gsh_view_allocate_pitched(queue, code, dense%ndim, dense%shape, desc, buffer%view))
        call drop_on_failure(o, buffer)
        call report(o, stat, errmsg)
    end function

    subroutine copy(o, target, source, stream)
        type(outcome), intent(inout) :: o
        type(gsh_view), intent(inout) :: target, source
        type(gs_stream), intent(in), optional :: stream
        type(gsh_stream) :: queue
        call match_sign(target, source%dtype)
        call match_sign(source, target%dtype)
        queue = queue_for(o, [target, source], stream=stream, copy=.true.)
        if (ok(o)) call check(o, gsh_view_copy(queue, target, source))
    end subroutine

    subroutine download_buffer(buffer, out, stream, stat, errmsg)
        type(gs_buffer), intent(in) :: buffer
        type(*), intent(inout), target :: out(..)
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_view) :: target, source
        source = view_of(o, 'buffer', buffer)
        target = view_of(o, 'out', out)
        call copy(o, target, source, stream)
        call report(o, stat, errmsg)
    end subroutine

    subroutine copy_to_buffer(buffer, source, stream, stat, errmsg)
        type(gs_buffer), intent(in) :: buffer
        type(*), intent(in), target :: source(..)
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_view) :: to, from
        to = view_of(o, 'buffer', buffer)
        from = view_of(o, 'source', source)
        call copy(o, to, from, stream)
        call report(o, stat, errmsg)
    end subroutine

    ! `value` is any number that the buffer's type can hold. Reals may be rounded.
    subroutine gs_fill(buffer, value, stream, stat, errmsg)
        type(gs_buffer), intent(in) :: buffer
        type(*), intent(in), target :: value(..)
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_view) :: target
        integer(int64), target :: element(2)
        type(gsh_stream) :: queue
        target = view_of(o, 'buffer', buffer)
        element = element_for(o, target, value)
        queue = queue_for(o, [target], stream=stream)
        if (ok(o)) call check(o, gsh_view_fill(queue, target, c_loc(element)))
        call report(o, stat, errmsg)
    end subroutine
end module
