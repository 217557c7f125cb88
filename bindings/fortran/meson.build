# In the order in which they must be compiled.
fortran_sources = files('gpushim_raw.f90',
                        'errors.f90',
                        'text.f90',
                        'handles.f90',
                        'operands.f90',
                        'settings.f90',
                        'placing.f90',
                        'devices.f90',
                        'tracking.f90',
                        'streams.f90',
                        'buffers.f90',
                        'exchange.f90',
                        'sections.f90',
                        'arrays.f90',
                        'textures.f90',
                        'resampling.f90',
                        'filters.f90',
                        'selecting.f90',
                        'sorting.f90',
                        'scans.f90',
                        'formulas.f90',
                        'reductions.f90',
                        'modules.f90',
                        'references.f90',
                        'arguments.f90',
                        'launches.f90',
                        'communicators.f90',
                        'matrices.f90',
                        'operators.f90',
                        'solvers.f90',
                        'inquiry.f90',
                        'releasing.f90',
                        'gpushim.f90')
fortran_describe = files('describe.c')

# A .mod file belongs to one compiler, so users get the source, joined in that order.
custom_target(input: fortran_sources, output: 'gpushim.f90',
              command: [find_program('cat'), '@INPUT@'], capture: true,
              install: true, install_dir: fortran_folder)
fortran_mpi = configure_file(input: 'gpushim_mpi.f90', output: 'gpushim_mpi.f90', copy: true,
                             install_dir: fortran_folder)
configure_file(input: fortran_describe, output: 'describe.c', copy: true,
               install_dir: fortran_folder)
