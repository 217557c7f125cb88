! The shapes and element types of objects.
module gpushim_inquiry
    use, intrinsic :: iso_fortran_env, only: int64
    use gpushim_errors
    use gpushim_handles
    use gpushim_operands
    use gpushim_raw
    use gpushim_text
    implicit none
    private
    public :: gs_shape, gs_dtype

    interface gs_shape
        procedure :: buffer_shape, array_shape, texture_shape, matrix_shape
    end interface

    ! A name such as "float32", padded with blanks.
    interface gs_dtype
        procedure :: buffer_dtype, array_dtype, texture_dtype, matrix_dtype
    end interface

contains

    function buffer_shape(buffer, stat, errmsg) result(extents)
        integer(int64), allocatable :: extents(:)
        type(gs_buffer), intent(in) :: buffer
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_view) :: view
        view = view_of(o, 'buffer', buffer)
        extents = shape_of(view)
        call report(o, stat, errmsg)
    end function

    character(16) function buffer_dtype(buffer, stat, errmsg) result(name)
        type(gs_buffer), intent(in) :: buffer
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_view) :: view
        view = view_of(o, 'buffer', buffer)
        name = dtype_name(view%dtype)
        call report(o, stat, errmsg)
    end function

    function array_shape(array, stat, errmsg) result(extents)
        integer(int64), allocatable :: extents(:)
        type(gs_array), intent(in) :: array
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_array_info) :: info
        call check(o, gsh_array_get_info(array%handle, info))
        extents = info%shape(info%ndim:1:-1)
        call report(o, stat, errmsg)
    end function

    character(16) function array_dtype(array, stat, errmsg) result(name)
        type(gs_array), intent(in) :: array
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_array_info) :: info
        call check(o, gsh_array_get_info(array%handle, info))
        name = dtype_name(info%dtype)
        call report(o, stat, errmsg)
    end function

    function texture_shape(texture, stat, errmsg) result(extents)
        integer(int64), allocatable :: extents(:)
        type(gs_texture), intent(in) :: texture
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_texture_info) :: info
        call check(o, gsh_texture_get_info(texture%handle, info))
        extents = info%shape(info%data_ndim:1:-1)
        call report(o, stat, errmsg)
    end function

    character(16) function texture_dtype(texture, stat, errmsg) result(name)
        type(gs_texture), intent(in) :: texture
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_texture_info) :: info
        call check(o, gsh_texture_get_info(texture%handle, info))
        name = dtype_name(info%dtype)
        call report(o, stat, errmsg)
    end function

    function matrix_shape(matrix, stat, errmsg) result(extents)
        integer(int64), allocatable :: extents(:)
        type(gs_matrix), intent(in) :: matrix
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_csr_info) :: info
        call check(o, gsh_csr_get_info(matrix%handle, info))
        extents = [info%rows, info%columns]
        call report(o, stat, errmsg)
    end function

    character(16) function matrix_dtype(matrix, stat, errmsg) result(name)
        type(gs_matrix), intent(in) :: matrix
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(gsh_csr_info) :: info
        call check(o, gsh_csr_get_info(matrix%handle, info))
        name = dtype_name(info%dtype)
        call report(o, stat, errmsg)
    end function
end module
