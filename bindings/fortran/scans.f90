! Running sums, differences and dot products.
module gpushim_scans
    use, intrinsic :: iso_fortran_env, only: int32, int64
    use gpushim_errors
    use gpushim_handles
    use gpushim_operands
    use gpushim_placing
    use gpushim_raw
    use gpushim_scalars
    implicit none
    private
    public :: gs_cumsum, gs_diff, gs_adjacent_difference, gs_dot

    type :: operation
        type(gsh_view) :: source, target
        type(gsh_stream) :: queue
    end type

contains

    type(operation) function prepare(o, a, out, device, stream) result(op)
        type(outcome), intent(inout) :: o
        type(*), intent(in), target :: a(..), out(..)
        type(gs_device), intent(in), optional :: device
        type(gs_stream), intent(in), optional :: stream
        op%source = view_of(o, 'a', a)
        op%target = view_of(o, 'out', out)
        call match_sign(op%target, op%source%dtype)
        if (op%source%dtype >= GSH_UINT8 .and. op%source%dtype <= GSH_UINT64) &
            call match_sign(op%target, GSH_UINT64)
        op%queue = queue_for(o, [op%source, op%target], device, stream)
    end function

    ! Of integers, `out` is int64, or has their own kind and may wrap around.
    subroutine gs_cumsum(a, out, exclusive, device, stream, stat, errmsg, dim)
        type(*), intent(in), target :: a(..)
        type(*), intent(inout), target :: out(..)
        class(*), intent(in), optional :: dim, exclusive
        type(gs_device), intent(in), optional :: device
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(operation) :: op
        integer(int32) :: kind, axis
        op = prepare(o, a, out, device, stream)
        kind = merge(GSH_SCAN_EXCLUSIVE, GSH_SCAN_INCLUSIVE, is_set(o, 'exclusive', exclusive))
        axis = axis_of(o, op%source, dim)
        if (ok(o) .and. present(dim)) then
            call check(o, gsh_view_scan_axis(op%queue, op%source, kind, axis, op%target))
        else if (ok(o)) then
            call check(o, gsh_view_scan(op%queue, op%source, kind, op%target))
        end if
        call report(o, stat, errmsg)
    end subroutine

    ! out(i) = a(i + 1) - a(i), taken `n` times, so `out` is shorter by `n` along `dim`.
    subroutine gs_diff(a, out, n, device, stream, stat, errmsg, dim)
        type(*), intent(in), target :: a(..)
        type(*), intent(inout), target :: out(..)
        class(*), intent(in), optional :: n, dim
        type(gs_device), intent(in), optional :: device
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(operation) :: op
        integer(int64) :: order
        integer(int32) :: axis
        op = prepare(o, a, out, device, stream)
        order = 1
        if (present(n)) order = int64_of(o, 'n', n)
        axis = axis_of(o, op%source, dim)
        if (ok(o) .and. present(dim)) then
            call check(o, gsh_view_diff_axis(op%queue, op%source, order, axis, op%target))
        else if (ok(o)) then
            call check(o, gsh_view_diff(op%queue, op%source, order, op%target))
        end if
        call report(o, stat, errmsg)
    end subroutine

    ! Keeps a(1), and so undoes gs_cumsum.
    subroutine gs_adjacent_difference(a, out, device, stream, stat, errmsg)
        type(*), intent(in), target :: a(..)
        type(*), intent(inout), target :: out(..)
        type(gs_device), intent(in), optional :: device
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(operation) :: op
        op = prepare(o, a, out, device, stream)
        if (ok(o)) call check(o, gsh_view_diff_adjacent(op%queue, op%source, op%target))
        call report(o, stat, errmsg)
    end subroutine

    ! sum(a*b), where all three have one type.
    subroutine gs_dot(a, b, out, device, stream, stat, errmsg)
        type(*), intent(in), target :: a(..), b(..)
        type(*), intent(inout), target :: out(..)
        type(gs_device), intent(in), optional :: device
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_view) :: left, right, target
        type(gsh_stream) :: queue
        left = view_of(o, 'a', a)
        right = view_of(o, 'b', b)
        target = view_of(o, 'out', out)
        call match_sign(target, left%dtype)
        queue = queue_for(o, [left, right, target], device, stream)
        if (ok(o)) call check(o, gsh_view_dot(queue, left, right, target))
        call report(o, stat, errmsg)
    end subroutine
end module
