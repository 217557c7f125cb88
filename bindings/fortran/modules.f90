! Modules of users' own kernels and variables.
module gpushim_modules
    use, intrinsic :: iso_c_binding, only: c_loc, c_ptr
    use, intrinsic :: iso_fortran_env, only: int64
    use gpushim_errors
    use gpushim_handles
    use gpushim_operands
    use gpushim_placing
    use gpushim_raw
    use gpushim_scalars
    use gpushim_text
    implicit none
    private
    public :: gs_compile, gs_load, gs_log, gs_kernel, gs_variable

    interface gs_compile
        procedure :: compile_text, compile_lines
    end interface

    interface gs_kernel
        procedure :: find_kernel
    end interface

    type :: c_string
        character(:), allocatable :: text
    end type

    type :: c_strings
        type(c_string), allocatable :: items(:)
        type(c_ptr), allocatable :: addresses(:)
    end type

contains

    ! Blank entries, which pad an array, are left out.
    subroutine list_to_c(o, what, given, list, address, count)
        type(outcome), intent(inout) :: o
        character(*), intent(in) :: what
        character(*), intent(in) :: given(:)
        type(c_strings), intent(out), target :: list
        type(c_ptr), intent(inout) :: address
        integer(int64), intent(out) :: count
        integer :: i
        allocate (list%items(size(given)), list%addresses(size(given)))
        count = 0
        do i = 1, size(given)
            if (given(i) == '') cycle
            count = count + 1
            call to_c(o, what, given(i), list%items(i)%text)
            list%addresses(count) = c_loc(list%items(i)%text)
        end do
        if (count > 0) address = c_loc(list%addresses)
    end subroutine

    ! Takes one string, or a list.
    subroutine texts_to_c(o, what, given, list, address, count)
        type(outcome), intent(inout) :: o
        character(*), intent(in) :: what
        character(*), intent(in) :: given(..)
        type(c_strings), intent(out), target :: list
        type(c_ptr), intent(inout) :: address
        integer(int64), intent(inout) :: count
        select rank (given)
        rank (0)
            call list_to_c(o, what, [given], list, address, count)
        rank (1)
            call list_to_c(o, what, given, list, address, count)
        rank default
            call refuse(o, GSH_SHAPE_MISMATCH, what//' must be a string, or in a list of them')
        end select
    end subroutine

    ! Compiles CUDA C++, from `source` or from the `file` of that name. `options` are nvcc's.
    ! `check` does for this module what GPUSHIM_CHECK=1 does for all.
    type(gs_module) function compile_text(source, options, include_dirs, device, stat, &
            errmsg, check, file) result(module)
        character(*), intent(in), optional :: source, file
        class(*), intent(in), optional :: check
        character(*), intent(in), optional :: options(..), include_dirs(..)
        type(gs_device), intent(in), optional :: device
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        type(c_strings), target :: c_options, c_dirs
        type(gsh_compile_desc) :: desc
        type(gsh_device) :: home
        module%handle = gsh_module()
        if (present(options)) &
            call texts_to_c(o, 'an option', options, c_options, desc%options, desc%option_count)
        if (present(include_dirs)) call texts_to_c(o, 'an include directory', include_dirs, &
            c_dirs, desc%include_dirs, desc%include_dir_count)
        home = given_device(o, device)
        if (is_set(o, 'check', check)) desc%flags = GSH_COMPILE_CHECK
        call compile_into(o, home, source, file, desc, module)
        call report(o, stat, errmsg)
    end function

    ! Apart, since an argument named `check` hides the subroutine.
    subroutine compile_into(o, home, source, file, desc, module)
        type(outcome), intent(inout) :: o
        type(gsh_device), intent(in) :: home
        character(*), intent(in), optional :: source, file
        type(gsh_compile_desc), intent(in) :: desc
        type(gs_module), intent(inout) :: module
        character(:), allocatable :: text
        if (present(source) .eqv. present(file)) &
            call refuse(o, GSH_INVALID_ARGUMENT, 'give either source or file')
        if (present(file)) then
            call to_c(o, 'file', file, text)
        else
            call to_c(o, 'source', source, text)
        end if
        if (.not. ok(o)) return
        if (present(file) .or. is_file_name(text(:len(text) - 1))) then
            call check(o, gsh_module_compile_file(home, text, desc, module%handle))
        else
            call check(o, gsh_module_compile(home, text, desc, module%handle))
        end if
    end subroutine

    ! No source with a kernel in it is one line that has no brace and ends so.
    pure logical function is_file_name(text)
        character(*), intent(in) :: text
        is_file_name = scan(text, '{#'//new_line(text)) == 0 .and. &
                       any(text(max(index(text, '.', back=.true.), 1):) == ['.cu ', '.cuh'])
    end function

    type(gs_module) function compile_lines(source, options, include_dirs, device, stat, &
            errmsg, check) result(module)
        character(*), intent(in) :: source(:)
        class(*), intent(in), optional :: check
        character(*), intent(in), optional :: options(..), include_dirs(..)
        type(gs_device), intent(in), optional :: device
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        character(:), allocatable :: text
        integer :: i
        text = ''
        do i = 1, size(source)
            text = text//trim(source(i))//new_line(text)
        end do
        module = compile_text(text, options, include_dirs, device, stat, errmsg, check)
    end function

    ! Loads a fatbin, a cubin or PTX, or for the CPU a shared object.
    type(gs_module) function gs_load(path, device, stat, errmsg) result(module)
        character(*), intent(in) :: path
        type(gs_device), intent(in), optional :: device
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        character(:), allocatable :: c_path
        type(gsh_device) :: home
        module%handle = gsh_module()
        call to_c(o, 'path', path, c_path)
        home = given_device(o, device)
        if (ok(o)) call check(o, gsh_module_load_file(home, c_path, module%handle))
        call report(o, stat, errmsg)
    end function

    ! The compiler's warnings.
    function gs_log(module, stat, errmsg) result(text)
        character(:), allocatable :: text
        type(gs_module), intent(in) :: module
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        integer(int64) :: length
        text = ''
        do
            call check(o, gsh_module_get_log(module%handle, text, len(text, int64), length))
            if (is_whole(o, text, length)) exit
        end do
        call report(o, stat, errmsg)
    end function

    ! `types` declares the parameters in C, for an extern "C" kernel in a GPU's image.
    type(gs_kernel) function find_kernel(module, name, types, stat, errmsg) result(kernel)
        type(gs_module), intent(in) :: module
        character(*), intent(in) :: name
        character(*), intent(in), optional :: types
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        character(:), allocatable :: c_name, c_types
        kernel%handle = gsh_kernel()
        call to_c(o, 'name', name, c_name)
        call to_c(o, 'types', types, c_types)
        if (ok(o) .and. present(types)) then
            call check(o, gsh_kernel_find(module%handle, c_name, c_types, kernel%handle))
        else if (ok(o)) then
            call check(o, gsh_kernel_find(module%handle, c_name, out=kernel%handle))
        end if
        call report(o, stat, errmsg)
    end function

    ! A __device__ or __constant__ variable, as a buffer that the caller releases.
    type(gs_buffer) function gs_variable(module, name, stat, errmsg) result(buffer)
        type(gs_module), intent(in) :: module
        character(*), intent(in) :: name
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        character(:), allocatable :: c_name
        type(gsh_view) :: view
        call to_c(o, 'name', name, c_name)
        if (ok(o)) call check(o, gsh_module_get_variable(module%handle, c_name, view))
        buffer%view = gsh_view()
        if (ok(o)) buffer%view = strided(view)
        call report(o, stat, errmsg)
    end function
end module
