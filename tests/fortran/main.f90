! Runs every test on the default device. With an argument, makes a call that fails with no stat=.
program main
    use checks
    implicit none
    external :: test_devices, test_buffers, test_textures, test_algorithms, test_kernels
    external :: test_formulas, test_selection, test_solvers, test_exchange, test_rules, test_images
    external :: test_fields, test_kinds
    type(gs_device) :: device
    if (command_argument_count() > 0) then
        device = gs_device('abacus', errmsg=errmsg)
        stop
    end if
    call test_devices()
    call test_buffers()
    call test_textures()
    call test_images()
    call test_algorithms()
    call test_formulas()
    call test_kernels()
    call test_selection()
    call test_solvers()
    call test_fields()
    call test_kinds()
    call test_exchange()
    call test_rules()
    call finish()
end program
