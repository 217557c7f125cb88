! The objects. Each is a plain value: assignment makes an alias, and gs_release frees. Their
! components are for calls to the raw layer.
module gpushim_handles
    use gpushim_raw
    implicit none
    private

    type, public :: gs_device
        type(gsh_device) :: handle = gsh_device()
    end type

    ! What is released. A buffer cannot extend it, since C reads buffers.
    type, abstract, public :: gs_object
    end type

    type, extends(gs_object), public :: gs_stream
        type(gsh_stream) :: handle = gsh_stream()
    end type

    type, extends(gs_object), public :: gs_event
        type(gsh_event) :: handle = gsh_event()
    end type

    ! describe.c knows it by this layout. Its view is always strided.
    type, bind(c), public :: gs_buffer
        type(gsh_view) :: view = gsh_view()
    end type

    type, extends(gs_object), public :: gs_mapping
        type(gsh_mapping) :: handle = gsh_mapping()
    end type

    type, extends(gs_object), public :: gs_array
        type(gsh_array) :: handle = gsh_array()
    end type

    type, extends(gs_object), public :: gs_texture
        type(gsh_texture) :: handle = gsh_texture()
    end type

    type, extends(gs_object), public :: gs_surface
        type(gsh_surface) :: handle = gsh_surface()
    end type

    type, extends(gs_object), public :: gs_module
        type(gsh_module) :: handle = gsh_module()
    end type

    type, extends(gs_object), public :: gs_kernel
        type(gsh_kernel) :: handle = gsh_kernel()
    end type

    type, extends(gs_object), public :: gs_launch
        type(gsh_launch) :: handle = gsh_launch()
    end type

    type, extends(gs_object), public :: gs_graph
        type(gsh_graph) :: handle = gsh_graph()
    end type

    ! The objects that are spread over a communicator need its handle, so it lasts as long as they.
    type :: communicator_users
        integer :: count = 1
        logical :: released = .false.
    end type

    type, extends(gs_object), public :: gs_communicator
        type(gsh_communicator) :: handle = gsh_communicator()
        type(communicator_users), pointer :: users => null()
    end type

    type, extends(gs_object), public :: gs_matrix
        type(gsh_csr) :: handle = gsh_csr()
        type(gs_communicator) :: ranks = gs_communicator()
    end type

    type, extends(gs_object), public :: gs_solver
        type(gsh_solver) :: handle = gsh_solver()
        type(gs_communicator) :: ranks = gs_communicator()
    end type

    type, extends(gs_object), public :: gs_operator
        type(gsh_operator) :: handle = gsh_operator()
        type(gs_communicator) :: ranks = gs_communicator()
    end type
end module
