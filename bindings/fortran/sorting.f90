! Sorting and searching. Sorts are stable, NaN comes last, and indices count from 1.
module gpushim_sorting
    use, intrinsic :: iso_fortran_env, only: int32
    use gpushim_errors
    use gpushim_handles
    use gpushim_operands
    use gpushim_placing
    use gpushim_raw
    use gpushim_scalars
    use gpushim_text
    implicit none
    private
    public :: gs_sort, gs_sort_by_key, gs_argsort, gs_searchsorted

    type(choice), parameter :: sides(*) = [choice('left', GSH_SIDE_LEFT), &
        choice('right', GSH_SIDE_RIGHT)]

    integer(int32), parameter :: base = 1

contains

    integer(int32) function order_of(o, descending) result(order)
        type(outcome), intent(inout) :: o
        class(*), intent(in), optional :: descending
        order = GSH_ORDER_ASCENDING
        if (is_set(o, 'descending', descending)) order = GSH_ORDER_DESCENDING
    end function

    ! In place. An array of higher rank needs `dim`, and each line along it is sorted.
    subroutine gs_sort(a, descending, device, stream, stat, errmsg, dim)
        type(*), intent(inout), target :: a(..)
        class(*), intent(in), optional :: dim, descending
        type(gs_device), intent(in), optional :: device
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_view) :: keys
        type(gsh_stream) :: queue
        integer(int32) :: axis, order
        keys = view_of(o, 'a', a)
        axis = axis_of(o, keys, dim)
        order = order_of(o, descending)
        queue = queue_for(o, [keys], device, stream)
        if (ok(o) .and. present(dim)) then
            call check(o, gsh_view_sort_axis(queue, keys, order, axis, keys))
        else if (ok(o)) then
            call check(o, gsh_view_sort(queue, keys, order, keys))
        end if
        call report(o, stat, errmsg)
    end subroutine

    ! In place, moving each value with its key.
    subroutine gs_sort_by_key(keys, values, descending, device, stream, stat, errmsg)
        type(*), intent(inout), target :: keys(..), values(..)
        class(*), intent(in), optional :: descending
        type(gs_device), intent(in), optional :: device
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_view) :: k, v
        type(gsh_stream) :: queue
        integer(int32) :: order
        k = view_of(o, 'keys', keys)
        v = view_of(o, 'values', values)
        order = order_of(o, descending)
        queue = queue_for(o, [k, v], device, stream)
        if (ok(o)) call check(o, gsh_view_sort_by_key(queue, k, v, order, k, v))
        call report(o, stat, errmsg)
    end subroutine

    ! Makes a(out) sorted. `out` is int64. With `dim`, indices count within each line along it.
    subroutine gs_argsort(a, out, descending, device, stream, stat, errmsg, dim)
        type(*), intent(in), target :: a(..)
        type(*), intent(inout), target :: out(..)
        class(*), intent(in), optional :: dim, descending
        type(gs_device), intent(in), optional :: device
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_view) :: keys, target
        type(gsh_stream) :: queue
        integer(int32) :: axis, order
        keys = view_of(o, 'a', a)
        target = view_of(o, 'out', out)
        axis = axis_of(o, keys, dim)
        order = order_of(o, descending)
        queue = queue_for(o, [keys, target], device, stream)
        if (ok(o) .and. present(dim)) then
            call check(o, gsh_view_argsort_axis(queue, keys, order, base, axis, target))
        else if (ok(o)) then
            call check(o, gsh_view_argsort(queue, keys, order, base, target))
        end if
        call report(o, stat, errmsg)
    end subroutine

    ! Gives the index that each of `v` would have if put into the sorted `a`. `out` is int64.
    subroutine gs_searchsorted(a, v, out, side, descending, device, stream, stat, errmsg)
        type(*), intent(in), target :: a(..), v(..)
        type(*), intent(inout), target :: out(..)
        character(*), intent(in), optional :: side
        class(*), intent(in), optional :: descending
        type(gs_device), intent(in), optional :: device
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_view) :: keys, queries, target
        type(gsh_stream) :: queue
        integer(int32) :: which, order
        keys = view_of(o, 'a', a)
        queries = view_of(o, 'v', v)
        target = view_of(o, 'out', out)
        call match_sign(queries, keys%dtype)
        which = choose(o, 'side', side, sides)
        order = order_of(o, descending)
        queue = queue_for(o, [keys, queries, target], device, stream)
        if (ok(o)) call check(o, &
            gsh_view_searchsorted(queue, keys, queries, order, which, base, target))
        call report(o, stat, errmsg)
    end subroutine
end module
