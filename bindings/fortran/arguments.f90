! A kernel's arguments. Each holds a copy of its value, so it can be made from an expression.
module gpushim_arguments
    use, intrinsic :: iso_c_binding, only: c_bool, c_int8_t, c_int64_t, c_loc
    use, intrinsic :: iso_fortran_env, only: int8, int16, int32, int64, real32, real64
    use gpushim_errors
    use gpushim_handles
    use gpushim_raw
    use gpushim_scalars
    use gpushim_text
    implicit none
    private
    public :: gs_arg, gs_struct, argument_to_c

    ! An allocatable component would leak from gfortran's array constructors.
    integer(int64), parameter :: capacity = 512

    type :: gs_arg
        private
        type(gsh_argument) :: head = gsh_argument()
        type(gsh_view) :: view = gsh_view()
        integer(int8) :: bytes(capacity) = 0
    end type

    interface gs_arg
        procedure :: null_pointer, of_buffer, of_texture, of_surface
        procedure :: of_bool, of_logical32, of_logical64
        procedure :: of_int8, of_int16, of_int32, of_int64
        procedure :: of_real32, of_real64, of_complex64, of_complex128
    end interface

    interface
        integer(c_int64_t) function gpushim_fortran_copy_scalar(data, bytes, capacity) bind(c)
            import :: c_int8_t, c_int64_t
            type(*), intent(in) :: data(..)
            integer(c_int8_t), intent(inout) :: bytes(*)
            integer(c_int64_t), value :: capacity
        end function
    end interface

contains

    pure type(gs_arg) function null_pointer() result(arg)
        arg%head = gsh_argument(kind=GSH_ARGUMENT_NULL)
    end function

    pure type(gs_arg) function of_buffer(x) result(arg)
        type(gs_buffer), intent(in) :: x
        arg%head = gsh_argument(kind=GSH_ARGUMENT_VIEW)
        arg%view = x%view
    end function

    pure type(gs_arg) function of_texture(x) result(arg)
        type(gs_texture), intent(in) :: x
        arg%head = gsh_argument(kind=GSH_ARGUMENT_TEXTURE, handle=x%handle%id)
    end function

    pure type(gs_arg) function of_surface(x) result(arg)
        type(gs_surface), intent(in) :: x
        arg%head = gsh_argument(kind=GSH_ARGUMENT_SURFACE, handle=x%handle%id)
    end function

    pure type(gs_arg) function scalar(dtype, bytes) result(arg)
        integer(int32), intent(in) :: dtype
        integer(int8), intent(in) :: bytes(:)
        arg%head = gsh_argument(kind=GSH_ARGUMENT_SCALAR, dtype=dtype)
        arg%bytes(:size(bytes)) = bytes
    end function

    pure type(gs_arg) function of_bool(x) result(arg)
        logical(c_bool), intent(in) :: x
        arg = scalar(GSH_BOOL, [merge(1_int8, 0_int8, x)])
    end function

    pure type(gs_arg) function of_logical32(x) result(arg)
        logical(logical32), intent(in) :: x
        arg = scalar(GSH_BOOL, [merge(1_int8, 0_int8, x)])
    end function

    pure type(gs_arg) function of_logical64(x) result(arg)
        logical(logical64), intent(in) :: x
        arg = scalar(GSH_BOOL, [merge(1_int8, 0_int8, x)])
    end function

    pure type(gs_arg) function of_int8(x) result(arg)
        integer(int8), intent(in) :: x
        arg = scalar(GSH_INT8, [x])
    end function

    pure type(gs_arg) function of_int16(x) result(arg)
        integer(int16), intent(in) :: x
        arg = scalar(GSH_INT16, transfer(x, arg%bytes))
    end function

    pure type(gs_arg) function of_int32(x) result(arg)
        integer(int32), intent(in) :: x
        arg = scalar(GSH_INT32, transfer(x, arg%bytes))
    end function

    pure type(gs_arg) function of_int64(x) result(arg)
        integer(int64), intent(in) :: x
        arg = scalar(GSH_INT64, transfer(x, arg%bytes))
    end function

    pure type(gs_arg) function of_real32(x) result(arg)
        real(real32), intent(in) :: x
        arg = scalar(GSH_FLOAT32, transfer(x, arg%bytes))
    end function

    pure type(gs_arg) function of_real64(x) result(arg)
        real(real64), intent(in) :: x
        arg = scalar(GSH_FLOAT64, transfer(x, arg%bytes))
    end function

    pure type(gs_arg) function of_complex64(x) result(arg)
        complex(real32), intent(in) :: x
        arg = scalar(GSH_COMPLEX64, transfer(x, arg%bytes))
    end function

    pure type(gs_arg) function of_complex128(x) result(arg)
        complex(real64), intent(in) :: x
        arg = scalar(GSH_COMPLEX128, transfer(x, arg%bytes))
    end function

    ! A value of a bind(c) type, for a parameter that is a struct.
    type(gs_arg) function gs_struct(x) result(arg)
        type(*), intent(in) :: x(..)
        arg%head = gsh_argument(kind=GSH_ARGUMENT_BYTES)
        arg%head%integer = gpushim_fortran_copy_scalar(x, arg%bytes, capacity)
    end function

    ! The result points into `arg`.
    type(gsh_argument) function argument_to_c(o, arg, position) result(argument)
        type(outcome), intent(inout) :: o
        type(gs_arg), intent(in), target :: arg
        integer(int64), intent(in) :: position
        argument = arg%head
        select case (argument%kind)
        case (GSH_ARGUMENT_VIEW)
            argument%data = c_loc(arg%view)
            if (arg%view%dtype == 0) call refuse(o, GSH_INVALID_HANDLE, &
                'argument '//spelled([position])//' is a buffer that was released or never made')
        case (GSH_ARGUMENT_SCALAR, GSH_ARGUMENT_BYTES)
            argument%data = c_loc(arg%bytes)
            if (argument%integer < 0) call refuse(o, GSH_SHAPE_MISMATCH, 'argument '// &
                spelled([position])//' is an array, but gs_struct takes a scalar')
            if (argument%integer > capacity) call refuse(o, GSH_OUT_OF_RANGE, 'argument '// &
                spelled([position])//' is a struct of '//spelled([argument%integer])// &
                ' bytes, but the most is '//spelled([capacity])//'; pass it in a buffer')
        end select
    end function
end module
