# The sanitizers are for the library, which the C suite covers.
if get_option('b_sanitize') != 'none'
  subdir_done()
elif not add_languages('fortran', native: false, required: false)
  subdir_done()
endif
fc = meson.get_compiler('fortran')
if fc.get_id() != 'gcc'
  subdir_done()
endif

# Any C compiler must read gfortran's own ISO_Fortran_binding.h.
header = run_command(fc.cmd_array(), '-print-file-name=include/ISO_Fortran_binding.h', check: true)
descriptor_header = configure_file(input: header.stdout().strip(), output: '@PLAINNAME@',
                                   copy: true)

# The module only passes arguments on, so optimizing it here would only slow the build.
options = ['fortran_std=f2018', 'optimization=0']
binding = static_library('gpushim_fortran', fortran_sources, fortran_describe, descriptor_header,
                         fortran_args: ['-fcheck=bounds,do,mem,pointer'],
                         override_options: options,
                         dependencies: gpushim_dep)

# Static, so that it runs on a machine with a GPU and no Fortran.
suite = executable('test_fortran',
                   'checks.f90',
                   'main.f90',
                   'table.f90',
                   'test_algorithms.f90',
                   'test_buffers.f90',
                   'test_devices.f90',
                   'test_exchange.f90',
                   'test_fields.f90',
                   'test_formulas.f90',
                   'test_images.f90',
                   'test_kernels.f90',
                   'test_kinds.f90',
                   'test_rules.f90',
                   'test_selection.f90',
                   'test_solvers.f90',
                   'test_textures.f90',
                   fortran_args: ['-Wno-compare-reals', '-ffpe-trap=invalid,zero,overflow'],
                   override_options: options,
                   link_with: binding,
                   link_language: 'fortran',
                   link_args: ['-static-libgfortran', '-static-libgcc',
                               '-Wl,--as-needed', '-l:libquadmath.a'],
                   dependencies: gpushim_dep)
test('fortran', suite, depends: images, timeout: 120, workdir: meson.project_source_root())
