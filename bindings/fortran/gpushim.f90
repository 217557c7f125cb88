! The module that programs use. It has the raw layer too, whose names start with gsh_.
module gpushim
    use gpushim_arguments, only: gs_arg, gs_struct
    use gpushim_arrays
    use gpushim_buffers
    use gpushim_communicators, only: gs_communicator
    use gpushim_devices
    use gpushim_exchange
    use gpushim_filters
    use gpushim_formulas, only: gs_evaluate, gs_add_formula
    use gpushim_handles
    use gpushim_inquiry
    use gpushim_launches
    use gpushim_matrices
    use gpushim_modules
    use gpushim_operators, only: gs_operator, gs_product, gs_preconditioner, gs_apply, &
                                 gs_rigid_body_modes
    use gpushim_raw
    use gpushim_reductions
    use gpushim_references
    use gpushim_releasing
    use gpushim_resampling
    use gpushim_scans
    use gpushim_sections
    use gpushim_selecting
    use gpushim_solvers
    use gpushim_sorting
    use gpushim_streams
    use gpushim_textures
    use gpushim_tracking
    implicit none
    private :: describe_array, extend_modes
end module
