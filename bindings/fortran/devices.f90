! Devices and their properties.
module gpushim_devices
    use, intrinsic :: iso_c_binding, only: c_null_char
    use, intrinsic :: iso_fortran_env, only: int32, int64
    use gpushim_errors
    use gpushim_handles
    use gpushim_placing
    use gpushim_raw
    use gpushim_scalars
    use gpushim_text
    implicit none
    private
    public :: gs_device, gs_devices, gs_check_cuda, gs_get_property, gs_property_keys
    public :: gs_has_compute_capability

    interface gs_device
        procedure :: find_device, buffer_device, object_device
    end interface

    interface gs_get_property
        procedure :: get_int64, get_int32, get_logical64, get_logical32, get_text
    end interface

contains

    ! "cpu", "cuda" or "cuda:N". With no name, or a blank one, the default device.
    type(gs_device) function find_device(name, stat, errmsg) result(device)
        character(*), intent(in), optional :: name
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        character(:), allocatable :: c_name
        device%handle = gsh_device()
        call to_c(o, 'name', name, c_name)
        if (ok(o)) call check(o, gsh_device_find(c_name, device%handle))
        call report(o, stat, errmsg)
    end function

    type(gs_device) function buffer_device(buffer, stat, errmsg) result(device)
        type(gs_buffer), intent(in) :: buffer
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_buffer_info) :: info
        call check(o, gsh_buffer_get_info(buffer%view%buffer, info))
        device%handle = info%device
        call report(o, stat, errmsg)
    end function

    type(gs_device) function object_device(object, stat, errmsg) result(device)
        class(gs_object), intent(in) :: object
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        call check(o, gsh_stream_choose([id_of(object)], 1_int64, 0_int32, device%handle))
        call report(o, stat, errmsg)
    end function

    ! GPUs first, the CPU last.
    function gs_devices(stat, errmsg) result(devices)
        type(gs_device), allocatable :: devices(:)
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        integer(int32) :: count, i
        count = 0
        call check(o, gsh_device_get_count(count))
        allocate (devices(count))
        do i = 1, count
            call check(o, gsh_device_get(i - 1_int32, devices(i)%handle))
        end do
        call report(o, stat, errmsg)
    end function

    ! Fails unless a GPU is usable, and says why not.
    subroutine gs_check_cuda(stat, errmsg)
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        call check(o, gsh_cuda_check())
        call report(o, stat, errmsg)
    end subroutine

    ! Every key, though not every device has each.
    function gs_property_keys() result(keys)
        character(64), allocatable :: keys(:)
        type(gsh_property_info) :: info
        type(outcome) :: o
        integer(int32) :: i
        allocate (keys(gsh_property_get_count()))
        do i = 1, size(keys, kind=int32)
            call check(o, gsh_property_get_info(i - 1_int32, info))
            keys(i) = transfer(info%key, keys(i))
            keys(i) (index(keys(i), c_null_char):) = ''
        end do
        call report(o)
    end function

    integer(int64) function read_integer(o, device, key) result(value)
        type(outcome), intent(inout) :: o
        type(gs_device), intent(in) :: device
        character(*), intent(in) :: key
        character(:), allocatable :: c_key
        value = 0
        call to_c(o, 'key', key, c_key)
        if (ok(o)) call check(o, gsh_device_get_integer(device%handle, c_key, value))
    end function

    subroutine get_int64(device, key, value, stat, errmsg)
        type(gs_device), intent(in) :: device
        character(*), intent(in) :: key
        integer(int64), intent(out) :: value
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        value = read_integer(o, device, key)
        call report(o, stat, errmsg)
    end subroutine

    subroutine get_int32(device, key, value, stat, errmsg)
        type(gs_device), intent(in) :: device
        character(*), intent(in) :: key
        integer(int32), intent(out) :: value
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        integer(int64) :: wide
        wide = read_integer(o, device, key)
        if (abs(wide) > huge(value)) call refuse(o, GSH_OUT_OF_RANGE, &
            trim(key)//' is '//spelled([wide])//'; read it into an integer(int64)')
        value = int(merge(wide, 0_int64, ok(o)), int32)
        call report(o, stat, errmsg)
    end subroutine

    subroutine get_logical64(device, key, value, stat, errmsg)
        type(gs_device), intent(in) :: device
        character(*), intent(in) :: key
        logical(logical64), intent(out) :: value
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        value = read_integer(o, device, key) /= 0
        call report(o, stat, errmsg)
    end subroutine

    subroutine get_logical32(device, key, value, stat, errmsg)
        type(gs_device), intent(in) :: device
        character(*), intent(in) :: key
        logical(logical32), intent(out) :: value
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        value = read_integer(o, device, key) /= 0
        call report(o, stat, errmsg)
    end subroutine

    subroutine get_text(device, key, value, stat, errmsg)
        type(gs_device), intent(in) :: device
        character(*), intent(in) :: key
        character(:), allocatable, intent(out) :: value
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        character(:), allocatable :: c_key
        integer(int64) :: length
        call to_c(o, 'key', key, c_key)
        value = ''
        do
            call check(o, gsh_device_get_text(device%handle, c_key, value, len(value, int64), &
                    length))
            if (is_whole(o, value, length)) exit
        end do
        call report(o, stat, errmsg)
    end subroutine

    ! Whether the device is of `capability`, such as "8.6", or later. The CPU never is.
    logical function gs_has_compute_capability(device, capability, stat, errmsg) result(has)
        type(gs_device), intent(in) :: device
        character(*), intent(in) :: capability
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        character(:), allocatable :: text
        integer(int32) :: major, minor, answer
        answer = 0
        call to_c(o, 'capability', capability, text)
        if (ok(o)) call check(o, gsh_capability_parse(text, major, minor))
        if (ok(o)) call check(o, gsh_device_has_capability(device%handle, major, minor, answer))
        has = answer /= 0
        call report(o, stat, errmsg)
    end function
end module
