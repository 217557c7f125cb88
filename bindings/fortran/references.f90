! A module's texture<> and surface<> references, which launches read as they are bound when queued.
module gpushim_references
    use gpushim_errors
    use gpushim_handles
    use gpushim_operands
    use gpushim_raw
    use gpushim_text
    implicit none
    private
    public :: gs_bind_texture, gs_bind_surface, gs_unbind

    interface gs_bind_texture
        procedure :: bind_texture, bind_buffer
    end interface

contains

    subroutine bind_texture(module, name, texture, stat, errmsg)
        type(gs_module), intent(in) :: module
        character(*), intent(in) :: name
        type(gs_texture), intent(in) :: texture
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        character(:), allocatable :: c_name
        call to_c(o, 'name', name, c_name)
        if (ok(o)) call check(o, gsh_module_bind_texture(module%handle, c_name, texture%handle))
        call report(o, stat, errmsg)
    end subroutine

    ! Reads the buffer in place, as by tex1Dfetch.
    subroutine bind_buffer(module, name, buffer, stat, errmsg)
        type(gs_module), intent(in) :: module
        character(*), intent(in) :: name
        type(gs_buffer), intent(in) :: buffer
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        character(:), allocatable :: c_name
        type(gsh_view) :: view
        call to_c(o, 'name', name, c_name)
        view = view_of(o, 'buffer', buffer)
        if (ok(o)) call check(o, gsh_module_bind_view(module%handle, c_name, view))
        call report(o, stat, errmsg)
    end subroutine

    subroutine gs_bind_surface(module, name, surface, stat, errmsg)
        type(gs_module), intent(in) :: module
        character(*), intent(in) :: name
        type(gs_surface), intent(in) :: surface
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        character(:), allocatable :: c_name
        call to_c(o, 'name', name, c_name)
        if (ok(o)) call check(o, gsh_module_bind_surface(module%handle, c_name, surface%handle))
        call report(o, stat, errmsg)
    end subroutine

    subroutine gs_unbind(module, name, stat, errmsg)
        type(gs_module), intent(in) :: module
        character(*), intent(in) :: name
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(outcome) :: o
        character(:), allocatable :: c_name
        call to_c(o, 'name', name, c_name)
        if (ok(o)) call check(o, gsh_module_unbind(module%handle, c_name))
        call report(o, stat, errmsg)
    end subroutine
end module
