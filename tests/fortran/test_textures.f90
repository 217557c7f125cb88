subroutine test_textures()
    use checks
    implicit none
    real, parameter :: identity(3, 3) = reshape([1, 0, 0, 0, 1, 0, 0, 0, 1], [3, 3])
    ! out(i, j, k) = a(8 - j, i, k)
    real, parameter :: turn(3, 3) = reshape([0, 1, 0, -1, 0, 0, 0, 0, 1], [3, 3])
    type(gs_texture) :: texture
    type(gs_array) :: array
    type(gs_buffer) :: buffer
    real :: a(7, 5, 3), turned(5, 7, 3), found(5, 7, 3), fetched(2)
    integer :: i, j, k

    a = reshape([(((i + 10*j + 100*k, i=1, 7), j=1, 5), k=1, 3)], shape(a))
    turned = reshape([(((a(8 - j, i, k), i=1, 5), j=1, 7), k=1, 3)], shape(turned))

    call test('a volume is turned through a texture, on the device and to the host')
    texture = gs_upload_texture(a, filter='Linear  ')
    call expect(all(gs_shape(texture) == shape(a)) .and. gs_dtype(texture) == 'float32')
    buffer = gs_empty(shape(turned), 'float32')
    call gs_resample(texture, turn, buffer, offset=[8, 0, 0])
    call gs_download(buffer, found)
    call expect(all(found == turned))
    call gs_resample(texture, dble(turn), found(:, :, 3:1:-1), offset=[8d0, 0d0, 0d0])
    call expect(all(found(:, :, 3:1:-1) == turned))
    call gs_release(buffer)
    call gs_release(texture)

    call test('a map takes subscripts from 1 to subscripts from 1')
    block
        real :: out(3, 2, 3)
        texture = gs_upload_texture(a, filter='linear')
        call gs_resample(texture, [2, 2, 1], out)
        call expect(all(out == a(2:6:2, 2:4:2, :)))
        call gs_resample(texture, identity, out, offset=[0.5, 0.25, 0.0])
        call expect(all(abs(out - (a(:3, :2, :) + 3)) < 1e-3))
        call gs_resample(texture, identity(:2, :), out, stat=stat, errmsg=errmsg)
        call refused(GSH_SHAPE_MISMATCH, 'not (2, 3)')
        call gs_resample(texture, identity, out, offset=[1, 2], stat=stat, errmsg=errmsg)
        call refused(GSH_SHAPE_MISMATCH, 'offset must be one number or 3')
        call gs_release(texture)
    end block

    call test('a fetch at x, y, z reads the dimensions in that order')
    texture = gs_upload_texture(a, filter='linear')
    call gs_sample(texture, reshape([6.5, 0.5, 1.5, 1.0, 4.5, 2.5], [3, 2]), fetched)
    call expect(fetched(1) == a(7, 1, 2) .and. abs(fetched(2) - 351.5) < 1e-3)
    call gs_release(texture)

    call test('address modes go with the dimensions in order')
    texture = gs_upload_texture(a(:, :, 1), address='border, clamp', border=-5)
    call gs_sample(texture, reshape([-3.0, 1.5, 1.5, -3.0], [2, 2]), fetched)
    call expect(all(fetched == [-5.0, a(2, 1, 1)]))
    call gs_release(texture)
    texture = gs_upload_texture(a(:, 1, 1), address='wrap', coords='normalized')
    call gs_sample(texture, [1.05, -0.05], fetched)
    call expect(all(fetched == [a(1, 1, 1), a(7, 1, 1)]))
    call gs_release(texture)
    texture = gs_upload_texture(a, address='border,clamp', stat=stat, errmsg=errmsg)
    call refused(GSH_INVALID_ARGUMENT, 'each of 3 dimensions')
    texture = gs_upload_texture(a, filter='cubic', stat=stat, errmsg=errmsg)
    call refused(GSH_INVALID_ARGUMENT, 'filter is "cubic", but must be one of point, linear')

    call test('channels are the first dimension and layers the last')
    block
        real :: texels(2, 2)
        texture = gs_upload_texture(a(:2, :, :), address='border', border=[-1, -2], &
                                    kind='layered', channels=2)
        call gs_sample(texture, reshape([3.5, 2.0, 9.0, 0.0], [2, 2]), texels)
        call expect(all(texels(:, 1) == a(:2, 4, 3)) .and. all(texels(:, 2) == [-1, -2]))
        call gs_release(texture)
    end block

    call test('unsigned bytes are filtered in their own units')
    texture = gs_upload_texture([0_int8, -1_int8], filter='linear', unsigned=.true.)
    call gs_sample(texture, [1.5d0, 1d0], fetched)
    call expect(all(abs(fetched - [255.0, 127.5]) < 0.01))
    call expect(gs_scale(texture) == 255)
    call gs_release(texture)

    call test('a region of an array starts at subscripts from 1')
    block
        real :: whole(7, 5, 3), region(2, 3, 1)
        array = gs_empty_array(shape(a), 'float32')
        call expect(all(gs_shape(array) == shape(a)) .and. gs_dtype(array) == 'float32')
        call gs_copy_from(array, a)
        call gs_download(array, region, origin=[6, 2, 3])
        call expect(all(region == a(6:, 2:4, 3:)))
        call gs_copy_from(array, -region, origin=[1, 3, 2])
        call gs_download(array, whole)
        call expect(all(whole(:2, 3:, 2:2) == -region) .and. count(whole /= a) == 6)
        call gs_copy_from(array, region, origin=[7, 1, 1], stat=stat, errmsg=errmsg)
        call refused(GSH_OUT_OF_RANGE, '1) at (7, 1, 1) leaves an array of shape (7, 5, 3)')
        call gs_release(array)
    end block

    call test('an exact affine transform takes square and oblong matrices')
    block
        real :: line(4)
        call gs_affine_transform(a, turn, found, offset=[8, 0, 0])
        call expect(all(abs(found - turned) < 1e-3))
        call gs_affine_transform(a, reshape([2.0, 0.5, 0.0], [3, 1]), line, offset=[0, 1, 2], &
                                 order=1, cval=-9)
        call expect(all(abs(line - [217, 224, 231, -9]) < 1e-3))
        call gs_affine_transform(ramp(4), [1], line, offset=2, order=0, mode='grid-wrap')
        call expect(all(line == [3, 4, 1, 2]))
        call gs_affine_transform([0., 6., 0., 0.], [1], line, mode='grid-wrap', prefilter=.false.)
        call expect(all(abs(line - [1, 4, 1, 0]) < 1e-5))
    end block

    call test('a homogeneous matrix holds its offset')
    block
        use, intrinsic :: ieee_arithmetic, only: ieee_quiet_nan, ieee_value
        real :: whole(4, 4)
        whole = 0
        whole(:3, :3) = turn
        whole(:, 4) = [8, 0, 0, 1]
        call gs_affine_transform(a, whole, found)
        call expect(all(abs(found - turned) < 1e-3))
        found = 0
        call gs_affine_transform(a, whole(:3, :), found)
        call expect(all(abs(found - turned) < 1e-3))
        call gs_affine_transform(a, whole, found, offset=1, stat=stat, errmsg=errmsg)
        call refused(GSH_INVALID_ARGUMENT, 'its own offset')
        call gs_affine_transform(a, transpose(whole), found, stat=stat, errmsg=errmsg)
        call refused(GSH_INVALID_ARGUMENT, 'last row')
        whole(4, 1) = 1e-17
        found = 0
        call gs_affine_transform(a, whole, found)
        call expect(all(abs(found - turned) < 1e-3))
        found = 0
        texture = gs_upload_texture(a)
        call gs_resample(texture, whole, found)
        call expect(all(found == turned))
        call gs_release(texture)
        whole(4, 1) = ieee_value(1.0, ieee_quiet_nan)
        call gs_affine_transform(a, whole, found, stat=stat, errmsg=errmsg)
        call refused(GSH_INVALID_ARGUMENT, 'is nan; it must be finite')
    end block

    call test('labels and cval keep 64 bits, and a border that cannot is refused')
    block
        integer(int64), parameter :: label = 2_int64**60 + 1
        integer(int64) :: moved(2)
        call gs_affine_transform([0_int64, label], [1], moved, offset=1, order=0, cval=-label)
        call expect(all(moved == [label, -label]))
        texture = gs_upload_texture(moved, address='border', border=label, stat=stat, errmsg=errmsg)
        call refused(GSH_OUT_OF_RANGE, '53 significant bits')
    end block

    call test('texture and surface references are bound by name')
    block
        type(gs_module) :: module
        type(gs_kernel) :: kernel
        type(gs_surface) :: surface
        real :: scaled(7, 5, 3)
        module = gs_compile([character(80) :: &
            'texture<float, 3> volume; texture<float> gain; surface<void, 3> out;', &
            '__global__ void scale(float plus) {', &
            '    int x = threadIdx.x, y = threadIdx.y, z = threadIdx.z;', &
            '    float value = tex1Dfetch(gain, 1) * tex3D(volume, x, y, z) + plus;', &
            '    surf3Dwrite(value, out, 4 * x, y, z);', &
            '}'])
        kernel = gs_kernel(module, 'scale')
        texture = gs_upload_texture(a)
        buffer = gs_upload([0.0, 2.0])
        array = gs_array(a, writable=.true.)
        surface = gs_surface(array)
        call gs_bind_texture(module, 'gain', texture, stat=stat, errmsg=errmsg)
        call refused(GSH_TYPE_MISMATCH, 'gain')
        call gs_bind_texture(module, 'volume  ', texture)
        call gs_bind_texture(module, 'gain', buffer)
        call gs_bind_surface(module, 'out', surface)
        call gs_release(texture)
        call gs_release(buffer)
        call gs_release(surface)
        call gs_run(kernel, [gs_arg(1)], grid=1, block=shape(a))
        call gs_download(array, scaled)
        call expect(all(scaled == 2*a + 1))
        call gs_unbind(module, 'gain')
        call gs_run(kernel, [gs_arg(1)], grid=1, block=1, stat=stat, errmsg=errmsg)
        call refused(GSH_INVALID_ARGUMENT, 'gain')
        call gs_release(array)
        call gs_release(kernel)
        call gs_release(module)
    end block

    call test('coordinates count from 1 and have a column for each dimension')
    block
        real :: points(3, 3), values(3)
        points = reshape([7.0, 1.5, 0.0, 1.0, 4.0, 1.0, 2.0, 3.0, 1.0], [3, 3])
        call gs_map_coordinates(a, points, values, order=1, cval=-1d0)
        call expect(all(abs(values - [217.0, 341.5, -1.0]) < 1e-3))
        buffer = gs_upload(points)
        call gs_map_coordinates(a, buffer, values, mode='nearest', order=1)
        call expect(all(abs(values - [217.0, 341.5, 111.0]) < 1e-3))
        call gs_release(buffer)
    end block
end subroutine
