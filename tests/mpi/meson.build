# Programs that tests/python/bindings/test_mpi_programs.py starts under mpirun. They are built here,
# so that they run on a machine with a GPU and no compilers.
if get_option('b_sanitize') != 'none'
  subdir_done()
endif
examples = meson.project_source_root() / 'docs/examples'

mpi_c = dependency('mpi', language: 'c', required: false, include_type: 'system')
if mpi_c.found()
  foreach name, source : {'poisson_c': examples / 'poisson_mpi.c', 'ranks_c': 'ranks.c'}
    executable(name, source, override_options: ['c_std=c99'],
               dependencies: [gpushim_dep, mpi_c, cc.find_library('m')])
  endforeach
endif

if not is_variable('binding')
  subdir_done()
endif
mpi_fortran = dependency('mpi', language: 'fortran', required: false)
if mpi_fortran.found()
  binding_mpi = static_library('gpushim_mpi', '../../bindings/fortran-mpi/gpushim_mpi.f90',
                               override_options: options,
                               link_with: binding, dependencies: mpi_fortran)
  foreach name, source : {'poisson_fortran': examples / 'poisson_mpi.f90',
                          'ranks_fortran': 'ranks.f90'}
    executable(name, source, override_options: options,
               fortran_args: ['-Wno-maybe-uninitialized', '-ffpe-trap=invalid,zero,overflow'],
               link_with: [binding_mpi, binding], link_language: 'fortran',
               dependencies: [gpushim_dep, mpi_fortran])
  endforeach
endif
