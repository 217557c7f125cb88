! Memory and objects that are shared with the host program or with hand-written CUDA.
module gpushim_exchange
    use, intrinsic :: iso_c_binding, only: c_intptr_t, c_null_ptr, c_ptr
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
    public :: gs_map, gs_register, gs_from_pointer, gs_pointer, gs_native, gs_make_current

    interface gs_pointer
        procedure :: buffer_address, mapping_address
    end interface

    type(choice), parameter :: accesses(*) = [choice('read', GSH_ACCESS_READ), &
        choice('write', GSH_ACCESS_WRITE), choice('read_write', GSH_ACCESS_READ_WRITE)]

contains

    ! The buffer's elements in host memory, at gs_pointer(mapping). gs_release writes them back.
    type(gs_mapping) function gs_map(buffer, access, stream, stat, errmsg) result(mapping)
        type(gs_buffer), intent(in) :: buffer
        character(*), intent(in), optional :: access
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_view) :: view
        type(gsh_stream) :: queue
        integer(int32) :: code
        mapping%handle = gsh_mapping()
        view = view_of(o, 'buffer', buffer)
        ! It could be mapped in place, with strides that c_f_pointer cannot take.
        if (.not. is_dense(view)) call refuse(o, GSH_SHAPE_MISMATCH, &
            'the buffer is not contiguous; map all of it, or use gs_download and gs_copy_from')
        code = GSH_ACCESS_READ_WRITE
        if (present(access)) code = choose(o, 'access', access, accesses)
        queue = queue_for(o, [view], stream=stream)
        if (ok(o)) call check(o, gsh_mapping_create(queue, view, code, out=mapping%handle))
        call report(o, stat, errmsg)
    end function

    type(c_ptr) function mapping_address(mapping, stat, errmsg) result(address)
        type(gs_mapping), intent(in) :: mapping
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_view) :: host
        call check(o, gsh_mapping_get_view(mapping%handle, host))
        address = host%host
        call report(o, stat, errmsg)
    end function

    type(gs_buffer) function borrow(o, take, address, shape, dtype, device, stream) result(buffer)
        type(outcome), intent(inout) :: o
        procedure(gsh_view_import) :: take
        type(c_ptr), intent(in) :: address
        type(*), intent(in), target :: shape(..)
        character(*), intent(in) :: dtype
        type(gs_device), intent(in), optional :: device
        type(gs_stream), intent(in), optional :: stream
        integer(int64), allocatable :: extents(:)
        type(gsh_view) :: foreign, taken
        type(gsh_stream) :: queue
        integer(int64) :: nbytes
        integer(int32) :: code
        call read_integers(o, 'shape', shape, extents)
        code = choose_dtype(o, dtype)
        call dense_view(o, code, extents, foreign, nbytes)
        foreign%host = address
        queue = queue_for(o, [gsh_view ::], device, stream)
        if (ok(o)) call check(o, take(queue, foreign, out=taken))
        if (ok(o)) buffer%view = strided(taken)
    end function

    ! A buffer over contiguous memory of the device, which stays its owner's and must outlive it.
    type(gs_buffer) function gs_from_pointer(address, shape, dtype, device, stream, stat, errmsg)
        type(c_ptr), intent(in) :: address
        type(*), intent(in), target :: shape(..)
        character(*), intent(in) :: dtype
        type(gs_device), intent(in), optional :: device
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        gs_from_pointer = borrow(o, gsh_view_import, address, shape, dtype, device, stream)
        call report(o, stat, errmsg)
    end function

    ! Likewise for host memory, which a GPU page-locks. It takes an address because a compiler may
    ! pass a temporary copy of an array, as gfortran does for a(:)%x.
    type(gs_buffer) function gs_register(address, shape, dtype, device, stream, stat, errmsg)
        type(c_ptr), intent(in) :: address
        type(*), intent(in), target :: shape(..)
        character(*), intent(in) :: dtype
        type(gs_device), intent(in), optional :: device
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        gs_register = borrow(o, gsh_view_register, address, shape, dtype, device, stream)
        call report(o, stat, errmsg)
    end function

    ! The address of the first element, on the buffer's device.
    type(c_ptr) function buffer_address(buffer, stat, errmsg) result(address)
        type(gs_buffer), intent(in) :: buffer
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        address = c_null_ptr
        call check(o, gsh_buffer_get_pointer(buffer%view%buffer, address))
        if (ok(o)) address = transfer(transfer(address, 0_c_intptr_t) + buffer%view%offset, address)
        call report(o, stat, errmsg)
    end function

    ! CUDA's own handle. That of a texture or a surface is a number, in the pointer's 64 bits.
    type(c_ptr) function gs_native(object, stat, errmsg) result(native)
        class(gs_object), intent(in) :: object
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        integer(int64) :: number
        native = c_null_ptr
        number = 0
        select type (object)
        type is (gs_stream)
            call check(o, gsh_stream_get_native(object%handle, native))
        type is (gs_event)
            call check(o, gsh_event_get_native(object%handle, native))
        type is (gs_array)
            call check(o, gsh_array_get_native(object%handle, native))
        type is (gs_texture)
            call check(o, gsh_texture_get_native(object%handle, number))
            native = transfer(number, native)
        type is (gs_surface)
            call check(o, gsh_surface_get_native(object%handle, number))
            native = transfer(number, native)
        type is (gs_module)
            call check(o, gsh_module_get_native(object%handle, native))
        type is (gs_kernel)
            call check(o, gsh_kernel_get_native(object%handle, native))
        class default
            call refuse(o, GSH_NOT_SUPPORTED, 'only a stream, an event, an array, a texture, '// &
                        'a surface, a module or a kernel has a native handle')
        end select
        call report(o, stat, errmsg)
    end function

    ! Makes the GPU this thread's CUDA device, for hand-written CUDA that follows.
    subroutine gs_make_current(device, stat, errmsg)
        type(gs_device), intent(in), optional :: device
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_device) :: home
        home = given_device(o, device)
        if (ok(o)) call check(o, gsh_device_make_current(home))
        call report(o, stat, errmsg)
    end subroutine
end module
