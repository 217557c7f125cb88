! Textures: filtered reads of an array or a buffer.
module gpushim_textures
    use, intrinsic :: iso_c_binding, only: c_loc
    use, intrinsic :: iso_fortran_env, only: int32, int64, real64
    use gpushim_arrays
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
    public :: gs_texture, gs_upload_texture, gs_sample, gs_scale

    interface gs_texture
        procedure :: create_texture, wrap_buffer
    end interface

    type(choice), parameter :: filters(*) = [choice('point', GSH_FILTER_POINT), &
        choice('linear', GSH_FILTER_LINEAR)]
    type(choice), parameter :: addresses(*) = [choice('clamp', GSH_ADDRESS_CLAMP), &
        choice('border', GSH_ADDRESS_BORDER), choice('wrap', GSH_ADDRESS_WRAP), &
        choice('mirror', GSH_ADDRESS_MIRROR)]
    type(choice), parameter :: coordinates(*) = [choice('texel', GSH_COORDS_TEXEL), &
        choice('normalized', GSH_COORDS_NORMALIZED)]
    type(choice), parameter :: reads(*) = [choice('auto', GSH_READ_AUTO), &
        choice('element', GSH_READ_ELEMENT), choice('normalized', GSH_READ_NORMALIZED)]

contains

    ! One mode, or one for each of the image's dimensions, as in "wrap, clamp".
    subroutine read_address(o, address, info, desc)
        type(outcome), intent(inout) :: o
        character(*), intent(in) :: address
        type(gsh_array_info), intent(in) :: info
        type(gsh_texture_desc), intent(inout) :: desc
        integer(int32), allocatable :: modes(:)
        integer(int32) :: mode
        integer :: first, last, axes
        allocate (modes(0))
        first = 1
        do while (first <= len(address) + 1)
            last = first + index(address(first:)//',', ',') - 2
            mode = choose(o, 'address', address(first:last), addresses)
            modes = [mode, modes]
            first = last + 2
        end do
        axes = info%ndim - count([info%channels > 1, info%kind /= GSH_ARRAY_PLAIN, &
                                  info%kind == GSH_ARRAY_LAYERED_CUBEMAP])
        if (size(modes) == 1) then
            desc%address = modes(1)
        else if (size(modes) == axes .and. axes <= size(desc%address)) then
            desc%address(:axes) = modes
        else
            call refuse(o, GSH_INVALID_ARGUMENT, 'address is "'//trim(address)//'", but needs '// &
                        'one mode, or one for each of '//spelled([int(axes, int64)])//' dimensions')
        end if
    end subroutine

    ! One number, or one for each channel.
    subroutine read_border(o, border, info, desc)
        type(outcome), intent(inout) :: o
        type(*), intent(in), target :: border(..)
        type(gsh_array_info), intent(in) :: info
        type(gsh_texture_desc), intent(inout) :: desc
        type(gsh_number), allocatable :: values(:)
        call read_numbers(o, 'border', border, values)
        if (ok(o)) call check(o, gsh_texture_set_border(desc, info%dtype, info%channels, values, &
                                                        size(values, kind=int64)))
    end subroutine

    type(gsh_texture_desc) function describe(o, info, filter, address, coords, read, border) &
            result(desc)
        type(outcome), intent(inout) :: o
        type(gsh_array_info), intent(in) :: info
        character(*), intent(in), optional :: filter, address, coords, read
        type(*), intent(in), target, optional :: border(..)
        desc = gsh_texture_desc()
        desc%filter = choose(o, 'filter', filter, filters)
        desc%coords = choose(o, 'coords', coords, coordinates)
        desc%read = choose(o, 'read', read, reads)
        if (present(address)) call read_address(o, address, info, desc)
        if (present(border)) call read_border(o, border, info, desc)
    end function

    ! The texture keeps the array's storage alive.
    type(gs_texture) function create_texture(array, filter, address, coords, read, border, stat, &
            errmsg) result(texture)
        type(gs_array), intent(in) :: array
        character(*), intent(in), optional :: filter, address, coords, read
        type(*), intent(in), target, optional :: border(..)
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_array_info) :: info
        type(gsh_texture_desc) :: desc
        texture%handle = gsh_texture()
        call check(o, gsh_array_get_info(array%handle, info))
        desc = describe(o, info, filter, address, coords, read, border)
        if (ok(o)) call check(o, gsh_texture_create(array%handle, desc, texture%handle))
        call report(o, stat, errmsg)
    end function

    ! Over the buffer's own memory: a vector, or an image from gs_empty_pitched.
    type(gs_texture) function wrap_buffer(buffer, filter, address, coords, read, border, channels, &
            stat, errmsg) result(texture)
        type(gs_buffer), intent(in) :: buffer
        character(*), intent(in), optional :: filter, address, coords, read
        type(*), intent(in), target, optional :: border(..)
        class(*), intent(in), optional :: channels
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_array_info) :: info
        type(gsh_texture_desc) :: desc
        type(gsh_view) :: view
        texture%handle = gsh_texture()
        view = view_of(o, 'buffer', buffer)
        info = gsh_array_info(dtype=view%dtype, ndim=view%ndim)
        if (present(channels)) info%channels = int32_of(o, 'channels', channels)
        desc = describe(o, info, filter, address, coords, read, border)
        if (ok(o)) call check(o, gsh_texture_wrap(view, info%channels, desc, texture%handle))
        call report(o, stat, errmsg)
    end function

    ! gs_array and gs_texture in one step.
    type(gs_texture) function gs_upload_texture(a, filter, address, coords, read, border, kind, &
            channels, unsigned, label, device, stream, stat, errmsg) result(texture)
        type(*), intent(in), target :: a(..)
        character(*), intent(in), optional :: filter, address, coords, read, kind, label
        type(*), intent(in), target, optional :: border(..)
        class(*), intent(in), optional :: channels, unsigned
        type(gs_device), intent(in), optional :: device
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        character(:), allocatable, target :: c_label
        type(gsh_array_desc) :: storage
        type(gsh_array_info) :: info
        type(gsh_texture_desc) :: desc
        type(gsh_view) :: source
        type(gsh_stream) :: queue
        texture%handle = gsh_texture()
        source = view_of(o, 'a', a)
        call make_unsigned(o, source, unsigned)
        storage = describe_array(o, kind, channels, .false.)
        call to_c(o, 'label', label, c_label)
        storage%label = c_loc(c_label)
        info = gsh_array_info(dtype=source%dtype, ndim=source%ndim, kind=storage%kind, &
                              channels=storage%channels)
        desc = describe(o, info, filter, address, coords, read, border)
        queue = queue_for(o, [source], device, stream, copy=.true.)
        if (ok(o)) call check(o, gsh_texture_upload(queue, source, storage, desc, texture%handle))
        call report(o, stat, errmsg)
    end function

    ! Fetches at points(:, i) = (x, y, z), in CUDA's coordinates, where a(1, 1, 1) is at 0.5.
    ! `out` has the shape (n), or (channels, n).
    subroutine gs_sample(texture, points, out, stream, stat, errmsg)
        type(gs_texture), intent(in) :: texture
        type(*), intent(in), target :: points(..)
        type(*), intent(inout), target :: out(..)
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_texture_info) :: info
        type(gsh_view) :: xyz, target
        type(gsh_stream) :: queue
        call check(o, gsh_texture_get_info(texture%handle, info))
        xyz = view_of(o, 'points', points)
        target = view_of(o, 'out', out)
        if (info%ndim == 1 .and. xyz%ndim == 1) then
            xyz%ndim = 2
            xyz%shape(2) = 1
        end if
        queue = queue_on(o, texture, stream)
        if (ok(o)) call check(o, gsh_texture_sample(queue, texture%handle, xyz, target))
        call report(o, stat, errmsg)
    end subroutine

    ! A kernel's own fetch times this is in the data's units.
    real(real64) function gs_scale(texture, stat, errmsg)
        type(gs_texture), intent(in) :: texture
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_texture_info) :: info
        call check(o, gsh_texture_get_info(texture%handle, info))
        gs_scale = info%scale
        call report(o, stat, errmsg)
    end function
end module
