! The cases of tests/rules.txt, which Python and Julia run too. The steps are a module's procedures,
! since passing an internal one would need an executable stack.
module rule_steps
    use table
    implicit none
    type(gs_buffer) :: data, out
    type(gs_texture), allocatable :: texture

contains

    subroutine transform(matrix, offset)
        type(*), intent(in), target :: matrix(..)
        type(*), intent(in), target, optional :: offset(..)
        call gs_fill(out, 0)
        if (allocated(texture)) then
            call gs_resample(texture, matrix, out, offset, stat=stat, errmsg=errmsg)
        else
            call gs_affine_transform(data, matrix, out, offset, order=1, stat=stat, errmsg=errmsg)
        end if
        call expect_field(5, out)
    end subroutine

    subroutine map_by(matrix)
        type(*), intent(in), target :: matrix(..)
        type(array) :: offset
        real(real64), allocatable :: values(:)
        offset = array_in(4)
        if (offset%dtype == 'none') then
            call transform(matrix)
            return
        end if
        allocate (values, source=transfer(offset%bytes, [0d0]))
        if (offset%dtype == 'int64') values = real(transfer(offset%bytes, [0_int64]), real64)
        if (size(offset%extents) == 0) call transform(matrix, values(1))
        if (size(offset%extents) == 1) call transform(matrix, values)
        if (size(offset%extents) == 2) call transform(matrix, reshape(values, offset%extents(1:2)))
    end subroutine

    subroutine fill_with(value)
        type(*), intent(in), target :: value(..)
        call gs_fill(out, value, stat=stat, errmsg=errmsg)
        call expect_field(3, out)
    end subroutine

    subroutine extend_with(cval)
        type(*), intent(in), target :: cval(..)
        call gs_affine_transform(out, [1], out, 5, order=0, cval=cval, stat=stat, errmsg=errmsg)
        call expect_field(3, out)
    end subroutine

    subroutine border_with(colour)
        type(*), intent(in), target :: colour(..)
        type(gs_texture) :: bordered
        bordered = gs_upload_texture(data, address='border', border=colour, &
                                     stat=stat, errmsg=errmsg)
        if (stat == GSH_OK) call gs_sample(bordered, [-5.0], out)
        call expect_field(3, out)
        call gs_release(bordered)
    end subroutine

    subroutine search_for(queries)
        type(*), intent(in), target :: queries(..)
        integer(int64) :: indices(size(queries))
        indices = 0
        call gs_searchsorted(data, queries, indices, field(3), field(4) == 'descending', &
                             stat=stat, errmsg=errmsg)
        out = gs_upload(indices - 1)
        call expect_field(5, out)
    end subroutine

    subroutine release_both()
        call gs_release(data)
        call gs_release(out)
    end subroutine

    type(gs_device) function named(word)
        character(*), intent(in) :: word
        named = gs_device()
        if (word == 'cpu') named = gs_device('cpu')
    end function

    ! Takes the operands in the first two fields, and the stream in field `n`.
    subroutine place(n, step)
        integer, intent(in) :: n
        interface
            subroutine step(source, target, stream)
                import
                type(*), intent(inout), target :: source(..), target(..)
                type(gs_stream), intent(in), optional :: stream
            end subroutine
        end interface
        type(gs_stream), allocatable :: stream
        real(real64) :: values(3), zeros(3)
        values = [1, 2, 3]
        zeros = 0
        data = gs_upload(values, device=named(field(1)))
        out = gs_upload(zeros, device=named(field(2)))
        if (field(n) /= 'none') stream = gs_stream(named(field(n)))
        if (field(1) == 'host' .and. field(2) == 'host') call step(values, zeros, stream)
        if (field(1) == 'host' .and. field(2) /= 'host') call step(values, out, stream)
        if (field(1) /= 'host' .and. field(2) == 'host') call step(data, zeros, stream)
        if (field(1) /= 'host' .and. field(2) /= 'host') call step(data, out, stream)
        if (allocated(stream)) call gs_release(stream)
        call release_both()
    end subroutine

    subroutine work(source, target, stream)
        type(*), intent(inout), target :: source(..), target(..)
        type(gs_stream), intent(in), optional :: stream
        type(gs_device), allocatable :: device
        if (field(3) /= 'none') device = named(field(3))
        call gs_affine_transform(source, [0.5], target, device=device, stream=stream, stat=stat)
        if (index(field(5), 'GSH_') == 1) then
            call expect_field(5)
            return
        end if
        call expect(stat == GSH_OK, line)
        ! The prefilter takes memory from the device that does the work.
        call gs_set_memory_limit(1, named(field(5)))
        call gs_affine_transform(source, [0.5], target, device=device, stream=stream, stat=stat)
        call expect(stat == GSH_OUT_OF_MEMORY, line)
        call gs_set_memory_limit(huge(0_int64), named(field(5)))
    end subroutine

    subroutine copy(source, target, stream)
        type(*), intent(inout), target :: source(..), target(..)
        type(gs_stream), intent(in), optional :: stream
        real(real64) :: found(3)
        call expect(rank(target) == 0, 'the target must be a buffer: '//line)
        call gs_copy_from(out, source, stream, stat, errmsg)
        call expect_field(4)
        call gs_download(out, found)
        call expect(all(found == merge([1, 2, 3], 0, field(4) == 'GSH_OK')), line)
    end subroutine
end module

subroutine test_rules()
    use rule_steps
    implicit none
    type(array) :: given
    type(gs_device) :: default, cpu
    real(real64) :: volume(7, 7, 7)
    integer :: i, j, k

    call test('an affine map has the forms of SciPy')
    volume = reshape([(((i + 10*j + 100*k, i=1, 7), j=1, 7), k=1, 7)], shape(volume))
    do while (next_case('affine'))
        if (field(1) == '1') data = gs_upload(volume(:, 1, 1) - 110)
        if (field(1) == '2') data = gs_upload(volume(:, :, 1) - 100)
        if (field(1) == '3') data = gs_upload(volume)
        out = gs_empty(spread(2, 1, index('123', field(2))), 'float64')
        call with_data(array_in(3), map_by)
        if (field(1) == field(2)) then
            texture = gs_upload_texture(data, filter='linear')
            call with_data(array_in(3), map_by)
            call gs_release(texture)
            deallocate (texture)
        end if
        call release_both()
    end do

    call test('a fill rounds reals, and changes no other value')
    do while (next_case('fill'))
        out = gs_zeros(1, field(1))
        call with_data(array_in(2), fill_with)
        call gs_release(out)
    end do

    call test('cval is exact, and a border is kept or refused')
    do while (next_case('cval'))
        out = gs_zeros(1, field(1))
        call with_data(array_in(2), extend_with)
        call gs_release(out)
    end do
    do while (next_case('border'))
        data = gs_zeros(2, field(1))
        out = gs_zeros(1, merge('complex128', 'float64   ', field(1) == 'complex128'))
        call with_data(array_in(2), border_with)
        call release_both()
    end do

    call test('queries of any type are compared exactly')
    do while (next_case('search'))
        given = array_in(1)
        data = gs_empty(given%extents, given%dtype)
        call gs_copy_from(bytes_of(data), given%bytes)
        call with_data(array_in(2), search_for)
        call release_both()
    end do

    call test('work runs where all that it names is, and a copy on a GPU that takes part')
    default = gs_device()
    cpu = gs_device('cpu')
    data = gs_upload([1], device=cpu)
    call gs_sort(data, device=default, stat=stat)
    call expect((stat == GSH_OK) .eqv. (default%handle%id == cpu%handle%id))
    call gs_release(data)
    ! The cases need a GPU, and the suite runs on simulated ones too.
    if (default%handle%id == cpu%handle%id) return
    do while (next_case('place'))
        call place(4, work)
    end do
    do while (next_case('copy'))
        call place(3, copy)
    end do
end subroutine
