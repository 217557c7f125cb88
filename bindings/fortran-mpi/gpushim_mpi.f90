! Makes a gs_communicator from an MPI communicator. Compile it after gpushim.f90, with your MPI's
! compiler.
module gpushim_mpi
    use, intrinsic :: iso_c_binding, only: c_double, c_f_pointer, c_funloc, c_funptr, c_int8_t, &
                                           c_int32_t, c_int64_t, c_loc, c_ptr
    use gpushim_communicators
    use gpushim_errors
    use gpushim_handles
    use gpushim_raw
    use gpushim_scalars
    use mpi_f08
    implicit none
    private
    public :: gs_communicator

    ! It is collective, and works on a duplicate. With `device_pointers`, MPI is given GPU memory.
    interface gs_communicator
        procedure :: from_comm, from_int32, from_int64
    end interface

    ! MPI keeps the kinds that it was built with, whatever the defaults are here.
    integer, parameter :: int_kind = kind(MPI_SUCCESS), flag_kind = kind(MPI_SUBARRAYS_SUPPORTED)
    integer(int_kind), parameter :: tag = 0

    type :: mpi_state
        type(MPI_Comm) :: comm
        type(MPI_Request), allocatable :: requests(:)
        integer(int_kind) :: started = 0
    end type

contains

    integer(c_int32_t) function status_of(error)
        integer(int_kind), intent(in) :: error
        status_of = merge(GSH_OK, GSH_BACKEND_ERROR, error == MPI_SUCCESS)
    end function

    integer(c_int32_t) function add_up(context, values, count) bind(c, name='gpushim_mpi_sum')
        type(c_ptr), value :: context
        integer(c_int32_t), value :: count
        real(c_double), intent(inout) :: values(count)
        type(mpi_state), pointer :: state
        integer(int_kind) :: error
        call c_f_pointer(context, state)
        call MPI_Allreduce(MPI_IN_PLACE, values, int(count, int_kind), MPI_REAL8, MPI_SUM, &
                           state%comm, error)
        add_up = status_of(error)
    end function

    integer(c_int32_t) function send(context, rank, data, nbytes) bind(c, name='gpushim_mpi_send')
        type(c_ptr), value :: context
        integer(c_int32_t), value :: rank, nbytes
        integer(c_int8_t), asynchronous :: data(nbytes)
        type(mpi_state), pointer :: state
        integer(int_kind) :: error
        call c_f_pointer(context, state)
        call MPI_Isend(data, int(nbytes, int_kind), MPI_BYTE, int(rank, int_kind), tag, &
                       state%comm, state%requests(state%started + 1), error)
        if (error == MPI_SUCCESS) state%started = state%started + 1_int_kind
        send = status_of(error)
    end function

    integer(c_int32_t) function receive(context, rank, data, nbytes) &
            bind(c, name='gpushim_mpi_receive')
        type(c_ptr), value :: context
        integer(c_int32_t), value :: rank, nbytes
        integer(c_int8_t), asynchronous :: data(nbytes)
        type(mpi_state), pointer :: state
        integer(int_kind) :: error
        call c_f_pointer(context, state)
        call MPI_Irecv(data, int(nbytes, int_kind), MPI_BYTE, int(rank, int_kind), tag, &
                       state%comm, state%requests(state%started + 1), error)
        if (error == MPI_SUCCESS) state%started = state%started + 1_int_kind
        receive = status_of(error)
    end function

    integer(c_int32_t) function wait_for_all(context) bind(c, name='gpushim_mpi_wait')
        type(c_ptr), value :: context
        type(mpi_state), pointer :: state
        integer(int_kind) :: error
        call c_f_pointer(context, state)
        call MPI_Waitall(state%started, state%requests, MPI_STATUSES_IGNORE, error)
        if (error == MPI_SUCCESS) state%started = 0
        wait_for_all = status_of(error)
    end function

    subroutine delete(context) bind(c, name='gpushim_mpi_delete')
        type(c_ptr), value :: context
        type(mpi_state), pointer :: state
        logical(flag_kind) :: finalized
        call c_f_pointer(context, state)
        call MPI_Finalized(finalized)
        if (.not. finalized) call MPI_Comm_free(state%comm)
        deallocate (state)
    end subroutine

    ! As a constant operand, gfortran would put the address in a section that is read-only.
    type(c_ptr) function address_of(callback)
        type(c_funptr), value :: callback
        address_of = transfer(callback, address_of)
    end function

    subroutine duplicate(o, comm, copy)
        type(outcome), intent(inout) :: o
        type(MPI_Comm), intent(in) :: comm
        type(MPI_Comm), intent(out) :: copy
        logical(flag_kind) :: flag
        integer(int_kind) :: error
        call MPI_Initialized(flag)
        if (.not. flag) call refuse(o, GSH_INVALID_ARGUMENT, &
            'MPI has not been initialized; call MPI_Init first')
        call MPI_Finalized(flag)
        if (flag) call refuse(o, GSH_INVALID_ARGUMENT, 'MPI has been finalized')
        if (comm == MPI_COMM_NULL) &
            call refuse(o, GSH_INVALID_ARGUMENT, 'the MPI communicator is MPI_COMM_NULL')
        if (.not. ok(o)) return
        call MPI_Comm_test_inter(comm, flag, error)
        if (error == MPI_SUCCESS .and. flag) call refuse(o, GSH_INVALID_ARGUMENT, &
            'the MPI communicator is an intercommunicator; merge its groups first')
        if (ok(o)) call MPI_Comm_dup(comm, copy, error)
        if (error /= MPI_SUCCESS) &
            call refuse(o, GSH_BACKEND_ERROR, 'MPI cannot duplicate the communicator')
        if (ok(o)) call MPI_Comm_set_errhandler(copy, MPI_ERRORS_RETURN)
    end subroutine

    type(gs_communicator) function from_comm(comm, device_pointers, stat, errmsg) result(made)
        type(MPI_Comm), intent(in) :: comm
        class(*), intent(in), optional :: device_pointers
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(mpi_state), pointer :: state
        type(gsh_communicator_desc) :: desc
        type(MPI_Comm) :: copy
        character(1024) :: message
        integer(int_kind) :: rank, ranks
        integer(c_int32_t) :: status
        made = gs_communicator(handle=gsh_communicator())
        if (is_set(o, 'device_pointers', device_pointers)) &
            desc%flags = GSH_COMMUNICATOR_DEVICE_POINTERS
        call duplicate(o, comm, copy)
        if (ok(o)) then
            call MPI_Comm_rank(copy, rank)
            call MPI_Comm_size(copy, ranks)
            allocate (state)
            allocate (state%requests(2*ranks))
            state%comm = copy
            desc%sum = address_of(c_funloc(add_up))
            desc%send = address_of(c_funloc(send))
            desc%receive = address_of(c_funloc(receive))
            desc%wait = address_of(c_funloc(wait_for_all))
            desc%deleter = address_of(c_funloc(delete))
            desc%context = c_loc(state)
            desc%rank = int(rank, c_int32_t)
            desc%size = int(ranks, c_int32_t)
            made = gs_communicator(desc, status, message)
            if (status /= GSH_OK) then
                call refuse(o, status, trim(message))
                call delete(desc%context)
            end if
        end if
        call report(o, stat, errmsg)
    end function

    ! For programs that have `use mpi` or mpif.h.
    type(gs_communicator) function from_int32(comm, device_pointers, stat, errmsg) result(made)
        integer(c_int32_t), intent(in) :: comm
        class(*), intent(in), optional :: device_pointers
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        made = from_comm(MPI_Comm(int(comm, int_kind)), device_pointers, stat, errmsg)
    end function

    type(gs_communicator) function from_int64(comm, device_pointers, stat, errmsg) result(made)
        integer(c_int64_t), intent(in) :: comm
        class(*), intent(in), optional :: device_pointers
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        made = from_comm(MPI_Comm(int(comm, int_kind)), device_pointers, stat, errmsg)
    end function
end module
