subroutine test_devices()
    use checks
    implicit none
    type(gs_device) :: cpu, device
    type(gs_buffer) :: buffer, alias
    character(:), allocatable :: text

    call test('devices are found by padded names, and the CPU is listed last')
    cpu = gs_device('CPU     ')
    associate (all => gs_devices())
        call expect(all(size(all))%handle%id == cpu%handle%id)
    end associate
    device = gs_device()
    associate (blank => gs_device('   '), terminated => gs_device('cpu'//c_null_char//'  '))
        call expect(blank%handle%id == device%handle%id)
        call expect(terminated%handle%id == cpu%handle%id)
    end associate
    device = gs_device('cpu'//c_null_char//'x', stat, errmsg)
    call refused(GSH_INVALID_ARGUMENT, 'null character')
    call expect(device%handle%id == 0)

    call test('properties come as text, integers or logicals')
    block
        integer(int64) :: wide
        integer(int32) :: narrow
        logical :: flag
        call gs_get_property(cpu, 'kind   ', text)
        call expect(text == 'cpu' .and. len(text) == 3)
        call gs_get_property(cpu, 'warp_size', narrow)
        call gs_get_property(cpu, 'warp_size', flag)
        call expect(narrow == 32 .and. flag)
        call gs_get_property(cpu, 'total_memory', wide)
        call gs_get_property(cpu, 'total_memory', narrow, stat, errmsg)
        if (wide > huge(narrow)) call refused(GSH_OUT_OF_RANGE, 'integer(int64)')
        call gs_get_property(cpu, 'colour', text, stat, errmsg)
        call refused(GSH_NOT_FOUND, 'colour')
        call expect(any(gs_property_keys() == 'total_memory'))
        call expect(.not. gs_has_compute_capability(cpu, '1.0 '))
        call gs_get_property(gs_device(), 'kind', text)
        call expect(gs_has_compute_capability(gs_device(), '3.5') .eqv. text == 'cuda')
        call gs_check_cuda(stat)
        if (text == 'cuda') call expect(stat == 0)
    end block

    call test('stat and errmsg behave as those of allocate')
    block
        character(7) :: short
        stat = -1
        errmsg = 'untouched'
        device = gs_device('cpu', stat, errmsg)
        call expect(stat == 0 .and. errmsg == 'untouched')
        errmsg = repeat('#', len(errmsg))
        device = gs_device('abacus', stat, errmsg)
        call expect(stat > 0 .and. index(errmsg, 'abacus') > 0)
        call expect(scan(errmsg, '#'//c_null_char) == 0)
        device = gs_device('abacus', stat, short)
        call expect(short == errmsg(:7))
        stat = 0
        device = gs_device('abacus', stat)
        call expect(stat > 0)
    end block

    call test('a stale handle is a readable error, and a second release does nothing')
    block
        real :: a(3)
        buffer = gs_upload(ramp(3))
        alias = buffer
        call gs_release(buffer)
        call gs_release(buffer)
        a = -1
        call gs_download(alias, a, stat=stat, errmsg=errmsg)
        call refused(GSH_INVALID_HANDLE, 'released')
        call gs_download(buffer, a, stat=stat, errmsg=errmsg)
        call refused(GSH_INVALID_HANDLE, 'released or never made')
        call gs_release(alias, stat, errmsg)
        call refused(GSH_INVALID_HANDLE, 'released')
        call expect(all(a == -1))
    end block

    call test('memory is counted, reported by label and held to its limit')
    block
        type(gsh_memory_stats) :: before, after
        before = gs_memory_stats()
        buffer = gs_empty([10, 25], 'float32', label='rho     ')
        after = gs_memory_stats(gs_device(buffer))
        call expect(after%live_bytes - before%live_bytes == 1000)
        call expect(after%live_count - before%live_count == 1)
        call expect(index(gs_memory_report(), '"rho"') > 0, gs_memory_report())
        call gs_set_memory_limit(after%live_bytes + 100)
        alias = gs_zeros(101, 'int8', stat=stat, errmsg=errmsg)
        call refused(GSH_OUT_OF_MEMORY, '"rho"')
        call gs_set_memory_limit(huge(0_int64))
        call gs_release(buffer)
        call gs_trim()
        after = gs_memory_stats()
        call expect(after%live_bytes == before%live_bytes)
    end block

    call test('an event orders work between streams')
    block
        type(gs_stream) :: first, second, adopted
        type(gs_event) :: start, filled
        real :: a(1000)
        first = gs_stream(non_blocking=.true.)
        second = gs_stream(gs_device())
        buffer = gs_zeros(1000, 'float32', stream=first)
        alias = gs_zeros(1000, 'float32', stream=second)
        start = gs_record(first)
        call gs_fill(buffer, 7.0, stream=first)
        filled = gs_record(first)
        call gs_wait(second, filled)
        call gs_copy_from(alias, buffer, stream=second)
        call gs_download(alias, a)
        call expect(all(a == 7))
        call gs_synchronize(filled)
        call gs_synchronize(second)
        call gs_synchronize()
        call expect(gs_query(filled))
        call expect(gs_query(second))
        call expect(gs_seconds_since(filled, start) >= 0)
        adopted = gs_adopt_stream(c_null_ptr)
        call expect(gs_query(adopted))
        call gs_release(adopted)
        call gs_release(start)
        call gs_release(filled)
        call gs_release(first)
        call gs_release(second)
        call gs_release(buffer)
        call gs_release(alias)
    end block

    call test('buffers move between the CPU device and the default one')
    block
        type(gs_buffer) :: back
        real :: a(5)
        buffer = gs_upload(ramp(5), device=cpu)
        alias = gs_upload(buffer, device=gs_device())
        back = gs_upload(alias, device=cpu)
        call gs_fill(buffer, 0.0)
        call gs_copy_from(buffer, alias)
        call gs_download(back, a)
        call expect(all(a == ramp(5)))
        call gs_download(buffer, a)
        call expect(all(a == ramp(5)))
        call gs_release(buffer)
        call gs_release(alias)
        call gs_release(back)
    end block
end subroutine
