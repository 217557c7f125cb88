! Running kernels: at once, bound to their arguments, or in a graph.
module gpushim_launches
    use, intrinsic :: iso_c_binding, only: c_loc
    use, intrinsic :: iso_fortran_env, only: int64
    use gpushim_arguments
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
    public :: gs_run, gs_bind, gs_set, gs_graph, gs_add, gs_add_copy, gs_add_fill

    interface gs_run
        procedure :: run_kernel, run_launch, run_graph
    end interface

    interface gs_graph
        procedure :: create_graph
    end interface

contains

    subroutine read_axes(o, what, given, least, extents, count)
        type(outcome), intent(inout) :: o
        character(*), intent(in) :: what
        type(*), intent(in), target :: given(..)
        integer, intent(in) :: least
        integer(int64), intent(inout) :: extents(3)
        integer(int64), intent(inout), optional :: count
        integer(int64), allocatable :: values(:)
        call read_integers(o, what, given, values)
        ! C would take a grid or a block of 0 for the default.
        if (size(values) < 1 .or. size(values) > size(extents) .or. any(values < least)) &
            call refuse(o, GSH_INVALID_ARGUMENT, what//' is ('//spelled(values)//'), but needs '// &
                        '1 to 3 extents of at least '//spelled([int(least, int64)]))
        if (.not. ok(o)) return
        extents(:size(values)) = values
        if (present(count)) count = size(values)
    end subroutine

    subroutine prepare(o, args, threads, grid, block, shared, arguments, desc)
        type(outcome), intent(inout) :: o
        type(gs_arg), intent(in), target :: args(:)
        type(*), intent(in), target, optional :: threads(..), grid(..), block(..), shared(..)
        type(gsh_argument), intent(out) :: arguments(:)
        type(gsh_launch_desc), intent(out) :: desc
        integer(int64) :: i
        do i = 1, size(args)
            arguments(i) = argument_to_c(o, args(i), i)
        end do
        if (present(threads)) call read_axes(o, 'threads', threads, 0, desc%threads, &
                desc%thread_ndim)
        if (present(grid)) call read_axes(o, 'grid', grid, 1, desc%grid)
        if (present(block)) call read_axes(o, 'block', block, 1, desc%block)
        if (present(shared)) desc%shared_bytes = integer_of(o, 'shared', shared)
    end subroutine

    ! Takes `grid` and `block`, or `threads`, which is rounded up to whole blocks.
    subroutine run_kernel(kernel, args, threads, grid, block, shared, stream, stat, errmsg)
        type(gs_kernel), intent(in) :: kernel
        type(gs_arg), intent(in), target :: args(:)
        type(*), intent(in), target, optional :: threads(..), grid(..), block(..), shared(..)
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_argument) :: arguments(size(args))
        type(gsh_launch_desc) :: desc
        type(gsh_stream) :: queue
        call prepare(o, args, threads, grid, block, shared, arguments, desc)
        queue = queue_on(o, kernel, stream)
        if (ok(o)) call check(o, &
            gsh_kernel_launch(queue, kernel%handle, desc, arguments, size(args, kind=int64)))
        call report(o, stat, errmsg)
    end subroutine

    ! Checks a launch once, for many runs. It keeps its arguments alive.
    type(gs_launch) function gs_bind(kernel, args, threads, grid, block, shared, stat, &
            errmsg) result(launch)
        type(gs_kernel), intent(in) :: kernel
        type(gs_arg), intent(in), target :: args(:)
        type(*), intent(in), target, optional :: threads(..), grid(..), block(..), shared(..)
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_argument) :: arguments(size(args))
        type(gsh_launch_desc) :: desc
        launch%handle = gsh_launch()
        call prepare(o, args, threads, grid, block, shared, arguments, desc)
        if (ok(o)) call check(o, gsh_launch_create(kernel%handle, desc, arguments, &
                                                   size(args, kind=int64), launch%handle))
        call report(o, stat, errmsg)
    end function

    ! Replaces the argument at `position`, counted from 1.
    subroutine gs_set(launch, position, arg, stat, errmsg)
        type(gs_launch), intent(in) :: launch
        class(*), intent(in) :: position
        type(gs_arg), intent(in), target :: arg
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_argument) :: argument
        integer(int64) :: place
        place = int64_of(o, 'position', position)
        if (place < 1) call refuse(o, GSH_OUT_OF_RANGE, &
            'position is '//spelled([place])//', but arguments count from 1')
        argument = argument_to_c(o, arg, place)
        if (ok(o)) call check(o, gsh_launch_set_argument(launch%handle, place - 1, argument))
        call report(o, stat, errmsg)
    end subroutine

    subroutine run_launch(launch, stream, stat, errmsg)
        type(gs_launch), intent(in) :: launch
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_stream) :: queue
        queue = queue_on(o, launch, stream)
        if (ok(o)) call check(o, gsh_launch_run(queue, launch%handle))
        call report(o, stat, errmsg)
    end subroutine

    ! An empty list of steps, which gs_run replays in one call.
    type(gs_graph) function create_graph(device, stat, errmsg) result(graph)
        type(gs_device), intent(in), optional :: device
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_device) :: home
        graph%handle = gsh_graph()
        home = given_device(o, device)
        if (ok(o)) call check(o, gsh_graph_create(home, graph%handle))
        call report(o, stat, errmsg)
    end function

    ! Adds a launch, with its arguments as they are now.
    subroutine gs_add(graph, launch, stat, errmsg)
        type(gs_graph), intent(in) :: graph
        type(gs_launch), intent(in) :: launch
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        call check(o, gsh_graph_add_launch(graph%handle, launch%handle))
        call report(o, stat, errmsg)
    end subroutine

    subroutine gs_add_copy(graph, target, source, stat, errmsg)
        type(gs_graph), intent(in) :: graph
        type(gs_buffer), intent(in) :: target, source
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_view) :: to, from
        to = view_of(o, 'target', target)
        from = view_of(o, 'source', source)
        if (ok(o)) call check(o, gsh_graph_add_copy(graph%handle, to, from))
        call report(o, stat, errmsg)
    end subroutine

    subroutine gs_add_fill(graph, target, value, stat, errmsg)
        type(gs_graph), intent(in) :: graph
        type(gs_buffer), intent(in) :: target
        type(*), intent(in), target :: value(..)
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_view) :: to
        integer(int64), target :: element(2)
        to = view_of(o, 'target', target)
        element = element_for(o, to, value)
        if (ok(o)) call check(o, gsh_graph_add_fill(graph%handle, to, c_loc(element)))
        call report(o, stat, errmsg)
    end subroutine

    subroutine run_graph(graph, stream, stat, errmsg)
        type(gs_graph), intent(in) :: graph
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_stream) :: queue
        queue = queue_on(o, graph, stream)
        if (ok(o)) call check(o, gsh_graph_run(queue, graph%handle))
        call report(o, stat, errmsg)
    end subroutine
end module
