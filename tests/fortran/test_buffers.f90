subroutine test_buffers()
    use checks
    implicit none
    type :: particle
        real(real64) :: mass
        real :: speed
    end type
    type(gs_buffer) :: buffer, part
    real :: a(5, 4, 3), b(5, 4, 3)
    integer :: i

    a = reshape(ramp(60), shape(a))

    call test('a second release has a message of its own, not that of an earlier failure')
    buffer = gs_upload(a)
    part = gs_slice(buffer, 3, 1)
    call gs_release(part)
    part = gs_empty(1, 'abacus', stat=stat)
    call gs_release(buffer, stat, errmsg)
    call refused(GSH_INVALID_HANDLE, 'already released')

    call test('every numeric kind arrives with its own type and its values')
    block
        integer(int8) :: i8(2)
        integer(int16) :: i16(2)
        integer(int32) :: i32(2)
        integer(int64) :: i64(2)
        real(real32) :: r32(2)
        real(real64) :: r64(2)
        complex(real32) :: c64(2)
        complex(real64) :: c128(2)
        logical(c_bool) :: flags(2)
        call round_trip([1_int8, -2_int8], i8, 'int8')
        call round_trip([1_int16, -300_int16], i16, 'int16')
        call round_trip([1_int32, -70000_int32], i32, 'int32')
        call round_trip([1_int64, -2_int64**40], i64, 'int64')
        call round_trip([1.5, -2.5], r32, 'float32')
        call round_trip([1d0, 1d-300], r64, 'float64')
        call round_trip([(1.0, 2.0), (3.0, 4.0)], c64, 'complex64')
        call round_trip([(1d0, 2d0), (3d0, 4d-300)], c128, 'complex128')
        call round_trip([.false._c_bool, .true._c_bool], flags, 'bool')
        call expect(all(i8 == [1, -2]) .and. all(i16 == [1, -300]) .and. all(i32 == [1, -70000]))
        call expect(all(i64 == [1_int64, -2_int64**40]))
        call expect(all(r32 == [1.5, -2.5]) .and. all(r64 == [1d0, 1d-300]))
        call expect(all(c64 == [(1.0, 2.0), (3.0, 4.0)]))
        call expect(all(c128 == [(1d0, 2d0), (3d0, 4d-300)]))
        call expect(logical(flags(2) .and. .not. flags(1)))
    end block

    call test('ranks 0 to 8 keep their shapes, which C sees reversed')
    block
        real :: x, deep(2, 1, 3, 1, 1, 2, 1, 5), deeper(1, 1, 1, 1, 1, 1, 1, 1, 2)
        call round_trip(2.5, x, 'float32')
        call expect(x == 2.5)
        call round_trip(reshape(a, shape(deep)), deep, 'float32')
        call expect(all(pack(deep, .true.) == ramp(60)))
        buffer = gs_upload(a)
        call expect(all(gs_shape(buffer) == [5, 4, 3]))
        call expect(all(buffer%view%shape(:3) == [3, 4, 5]))
        call gs_release(buffer)
        deeper = 0
        buffer = gs_upload(deeper, stat=stat, errmsg=errmsg)
        call refused(GSH_INVALID_ARGUMENT, 'rank 9')
    end block

    call test('sections, reversals and expressions upload as their clean copies')
    block
        real, allocatable :: shifted(:, :)
        call same_as(a(2::2, :, 2:), pack(a(2::2, :, 2:), .true.))
        call same_as(a(5:1:-1, 4:1:-3, 3:1:-1), pack(a(5:1:-1, 4:1:-3, 3:1:-1), .true.))
        call same_as(a(2, :, 3), [42.0, 47.0, 52.0, 57.0])
        call same_as(transpose(a(:2, :3, 1)), [1.0, 6.0, 11.0, 2.0, 7.0, 12.0])
        call same_as(a([3, 1], 1, 1), [3.0, 1.0])
        call same_as(2*a + 1, 2*ramp(60) + 1)
        allocate (shifted(-2:2, 0:3))
        shifted = a(:, :, 1)
        call same_as(shifted, ramp(20))
        call same_as(shifted(0:, 3), [18.0, 19.0, 20.0])
    end block

    call test('a download into a section changes nothing around it')
    buffer = gs_upload(a(:3, :2, :))
    b = 0
    call gs_download(buffer, b(5:1:-2, 2::2, :))
    call expect(all(b(5:1:-2, 2::2, :) == a(:3, :2, :)) .and. count(b /= 0) == 18)
    call gs_release(buffer)

    call test('a component of an array of a derived type goes up and comes down')
    block
        type(particle), target :: cloud(4)
        real, pointer :: speeds(:)
        cloud = [(particle(-i, i), i=1, 4)]
        speeds => cloud%speed
        call same_as(cloud%speed, ramp(4))
        call same_as(speeds, ramp(4))
        buffer = gs_upload(10*ramp(4))
        call gs_download(buffer, cloud(4:1:-1)%speed)
        call expect(all(cloud%speed == [40, 30, 20, 10]) .and. all(cloud%mass == -ramp(4)))
        call gs_download(buffer, speeds)
        call expect(all(cloud%speed == [10, 20, 30, 40]) .and. all(cloud%mass == -ramp(4)))
        call gs_release(buffer)
    end block

    call test('arrays of no elements are copied like any other')
    block
        real, allocatable :: none(:, :)
        do i = -2, 2, 2
            buffer = gs_upload(a(:, 1, 3:i))
            call expect(all(gs_shape(buffer) == [5, 0]))
            allocate (none(5, 3:i))
            call gs_download(buffer, none)
            deallocate (none)
            call gs_release(buffer)
        end do
        call same_as([real ::], [real ::])
        buffer = gs_zeros([3, -2], 'float64')
        call expect(all(gs_shape(buffer) == [3, 0]))
        call gs_release(buffer)
    end block

    call test('data of a wrong type or shape is refused, and nothing changes')
    block
        real(real64) :: wide(5, 4, 3)
        buffer = gs_upload([.true.], stat=stat, errmsg=errmsg)
        call refused(GSH_TYPE_MISMATCH, 'logical(c_bool)')
        buffer = gs_upload([particle(1, 2)], stat=stat, errmsg=errmsg)
        call refused(GSH_TYPE_MISMATCH, 'a must be')
        call upload_assumed_size(a)
        call refused(GSH_SHAPE_MISMATCH, 'no known size')
        buffer = gs_empty(2.0, 'int8', stat=stat, errmsg=errmsg)
        call refused(GSH_TYPE_MISMATCH, 'shape must be of type integer')
        buffer = gs_empty(2, 'double', stat=stat, errmsg=errmsg)
        call refused(GSH_INVALID_ARGUMENT, 'float32, float64')
        buffer = gs_empty([2_int64**40, 2_int64**40], 'int8', stat=stat, errmsg=errmsg)
        call refused(GSH_OUT_OF_RANGE, 'too large')
        buffer = gs_upload(a)
        wide = -1
        call gs_download(buffer, wide, stat=stat, errmsg=errmsg)
        call refused(GSH_TYPE_MISMATCH, 'float64')
        call gs_copy_from(buffer, a(:, :, :2), stat=stat, errmsg=errmsg)
        call refused(GSH_SHAPE_MISMATCH, 'shape (5, 4, 2), but must have shape (5, 4, 3)')
        call gs_fill(gs_reinterpret(buffer, 'int32'), 0.5, stat=stat, errmsg=errmsg)
        call refused(GSH_OUT_OF_RANGE, 'int32 cannot hold the value 0.5')
        call gs_download(buffer, b)
        call expect(all(b == a) .and. all(wide == -1))
        call gs_release(buffer)
    end block

    call test('sections of a buffer are those of Fortran')
    buffer = gs_upload(a)
    part = gs_section(buffer, [5, 2, 1], [1, 5, 3], [-2, 2, 1])
    call same_as(part, pack(a(5:1:-2, 2:4:2, :), .true.))
    call same_as(gs_slice(part, 2, 2), pack(a(5:1:-2, 4, :), .true.))
    call same_as(gs_transpose(gs_slice(buffer, 3, 2)), pack(transpose(a(:, :, 2)), .true.))
    call same_as(gs_slice(gs_reshape(buffer, [6, 10]), 2, 2), ramp(6) + 6)
    call same_as(gs_section(buffer, first=[9, 1, 1]), [real ::])
    call gs_fill(part, 0.0)
    call gs_download(buffer, b)
    call expect(all(b(5:1:-2, 2:4:2, :) == 0) .and. count(b /= a) == 18)
    part = gs_reshape(part, 18, stat, errmsg)
    call refused(GSH_SHAPE_MISMATCH, 'not contiguous')
    part = gs_reshape(buffer, [7, 9], stat, errmsg)
    call refused(GSH_SHAPE_MISMATCH, '(5, 4, 3)')
    part = gs_section(buffer, last=[6, 4, 2], stat=stat, errmsg=errmsg)
    call refused(GSH_OUT_OF_RANGE, '1:6 leaves dimension 1, which is 1:5')
    part = gs_slice(buffer, 2, 0, stat, errmsg)
    call refused(GSH_OUT_OF_RANGE, 'dimension 2')
    part = gs_section(buffer, step=[1, 0, 1], stat=stat, errmsg=errmsg)
    call refused(GSH_INVALID_ARGUMENT, 'step')
    call gs_release(buffer)

    call test('signed integers stand for unsigned ones and for halves')
    block
        integer(int16) :: bits(2)
        integer(int64) :: total
        buffer = gs_upload([-1_int16, 2_int16], unsigned=.true.)
        call gs_sum(buffer, total)
        call gs_download(buffer, bits)
        call expect(gs_dtype(buffer) == 'uint16' .and. total == 65537 .and. all(bits == [-1, 2]))
        call expect(gs_dtype(gs_reinterpret(buffer, 'float16')) == 'float16')
        part = gs_reinterpret(buffer, 'float32', stat, errmsg)
        call refused(GSH_TYPE_MISMATCH, 'another size')
        part = gs_upload(a, unsigned=.true., stat=stat, errmsg=errmsg)
        call refused(GSH_TYPE_MISMATCH, 'float32')
        call gs_release(buffer)
    end block

    call test('a buffer of reals is filled with a number of any kind')
    block
        real(real64) :: wide(2)
        buffer = gs_empty(2, 'float64')
        call gs_fill(buffer, -3)
        call gs_fill(gs_section(buffer, 2), 0.25)
        call gs_download(buffer, wide)
        call expect(all(wide == [-3.0, 0.25]))
        call gs_release(buffer)
    end block

    call test('addresses go out of buffers and into them')
    block
        type(gs_buffer) :: foreign
        real, pointer :: host(:, :)
        buffer = gs_empty(shape(a), 'Float32 ', memory='pinned')
        call gs_copy_from(buffer, a)
        call gs_synchronize()
        call c_f_pointer(gs_pointer(gs_slice(buffer, 3, 2)), host, [5, 4])
        call expect(all(host == a(:, :, 2)))
        call gs_release(buffer)
        buffer = gs_upload(a, memory='plain')
        foreign = gs_from_pointer(gs_pointer(buffer), [10, 6], 'float32')
        call same_as(gs_slice(foreign, 1, 1), 10*ramp(6) - 9)
        call gs_release(foreign)
        call gs_release(buffer)
    end block

contains

    subroutine round_trip(given, back, dtype)
        type(*), intent(in) :: given(..)
        type(*), intent(inout) :: back(..)
        character(*), intent(in) :: dtype
        buffer = gs_upload(given)
        call expect(gs_dtype(buffer) == dtype, dtype)
        call gs_download(buffer, back)
        call gs_release(buffer)
    end subroutine

    subroutine same_as(given, expected)
        type(*), intent(in) :: given(..)
        real, intent(in) :: expected(:)
        real :: found(size(expected))
        type(gs_buffer) :: copy
        copy = gs_upload(given)
        call gs_download(gs_reshape(copy, size(found)), found)
        call expect(all(found == expected))
        call gs_release(copy)
    end subroutine

    subroutine upload_assumed_size(x)
        real, intent(in) :: x(5, *)
        buffer = gs_upload(x, stat=stat, errmsg=errmsg)
    end subroutine
end subroutine
