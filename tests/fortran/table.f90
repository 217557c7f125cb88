! Reads tests/rules.txt, so the suite runs from the root of the checkout.
module table
    use checks
    implicit none

    ! An array of the table. `bytes` has its elements in array element order.
    type :: array
        character(16) :: dtype = 'none'
        integer(int64), allocatable :: extents(:)
        integer(int8), allocatable :: bytes(:)
    end type

    character(400) :: line
    integer, private :: unit = -1

contains

    ! Puts the next case of that rule in `line`, and is false after the last.
    logical function next_case(rule)
        character(*), intent(in) :: rule
        integer :: status
        if (unit == -1) open (newunit=unit, file='tests/rules.txt', action='read', status='old')
        do
            read (unit, '(a)', iostat=status) line
            next_case = status == 0
            if (.not. next_case) rewind (unit)
            if (.not. next_case .or. index(line, rule//' |') == 1) return
        end do
    end function

    ! Counted from 1, after the rule's name.
    function field(n) result(text)
        integer, intent(in) :: n
        character(:), allocatable :: text
        integer :: i
        text = trim(line)//' |'
        do i = 1, n
            text = text(index(text, '|') + 2:)
        end do
        text = text(:index(text, '|') - 2)
    end function

    type(array) function array_in(n) result(a)
        integer, intent(in) :: n
        character(:), allocatable :: text
        integer(int64), allocatable :: whole(:)
        real(real64), allocatable :: reals(:)
        integer(int64) :: extents(3), order(8**3), total
        integer :: ndim, i
        text = field(n)
        if (text == 'none') return
        extents = 1
        read (text, *) a%dtype, ndim, extents(:ndim)
        a%extents = extents(:ndim)
        total = product(extents)
        order(:total) = reshape(reshape([(i, i=1, int(total))], extents, order=[3, 2, 1]), [total])
        text = text(index(text, ':') + 1:)
        allocate (whole(total), reals(merge(2, 1, a%dtype == 'complex128')*total))
        if (index(a%dtype, 'int') > 0) read (text, *) whole
        if (index(a%dtype, 'int') == 0) read (text, *) reals
        select case (a%dtype)
        case ('int8', 'uint8')
            a%bytes = int(modulo(whole(order(:total)) + 128, 256_int64) - 128, int8)
        case ('int64'); a%bytes = transfer(whole(order(:total)), [0_int8])
        case ('float32'); a%bytes = transfer(real(reals(order(:total)), real32), [0_int8])
        case ('float64'); a%bytes = transfer(reals(order(:total)), [0_int8])
        case default; a%bytes = transfer(reals, [0_int8])
        end select
    end function

    ! Passes the array to `action` as host data of its own type and rank.
    subroutine with_data(a, action)
        type(array), intent(in) :: a
        interface
            subroutine action(data)
                type(*), intent(in), target :: data(..)
            end subroutine
        end interface
        integer(int64), allocatable :: whole(:)
        real(real64), allocatable :: reals(:)
        complex(real64), allocatable :: pairs(:)
        select case (trim(a%dtype)//achar(iachar('0') + size(a%extents)))
        case ('int640', 'int641', 'int642')
            allocate (whole, source=transfer(a%bytes, [0_int64]))
            if (size(a%extents) == 0) call action(whole(1))
            if (size(a%extents) == 1) call action(whole)
            if (size(a%extents) == 2) call action(reshape(whole, a%extents(1:2)))
        case ('float640', 'float641', 'float642')
            allocate (reals, source=transfer(a%bytes, [0d0]))
            if (size(a%extents) == 0) call action(reals(1))
            if (size(a%extents) == 1) call action(reals)
            if (size(a%extents) == 2) call action(reshape(reals, a%extents(1:2)))
        case ('complex1280', 'complex1281')
            allocate (pairs, source=transfer(a%bytes, [(0d0, 0d0)]))
            if (size(a%extents) == 0) call action(pairs(1))
            if (size(a%extents) == 1) call action(pairs)
        case default
            call expect(.false., 'no host data for '//line)
        end select
    end subroutine

    ! An alias of a whole buffer.
    type(gs_buffer) function bytes_of(buffer) result(alias)
        type(gs_buffer), intent(in) :: buffer
        type(gsh_buffer_info) :: info
        if (gsh_buffer_get_info(buffer%view%buffer, info) /= GSH_OK) error stop
        alias%view = gsh_view(buffer=buffer%view%buffer, dtype=GSH_INT8, ndim=1)
        alias%view%shape(1) = info%nbytes
    end function

    ! The last call had the status in field `n`, or else succeeded and left that array in `found`.
    subroutine expect_field(n, found)
        integer, intent(in) :: n
        type(gs_buffer), intent(in), optional :: found
        character(32) :: name
        integer(int8), allocatable :: bytes(:)
        integer(int64) :: length
        type(array) :: expected
        if (gsh_status_get_name(int(stat, int32), name, len(name, int64), length) /= GSH_OK) &
            length = 0
        if (index(field(n), 'GSH_') == 1 .or. stat /= GSH_OK) then
            call expect(name(:length) == field(n), trim(line)//': '//name(:length)//' '//errmsg)
            return
        end if
        expected = array_in(n)
        allocate (bytes, source=not(expected%bytes))
        call gs_download(bytes_of(found), bytes)
        call expect(gs_dtype(found) == expected%dtype .and. all(bytes == expected%bytes), line)
    end subroutine
end module
