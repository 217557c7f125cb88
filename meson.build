project('gpushim', 'c', 'cpp',
        version: '1.1.0',
        license: 'MIT',
        meson_version: '>=1.0',
        default_options: ['c_std=gnu11', 'cpp_std=c++17', 'warning_level=2',
                          'buildtype=debugoptimized'])

cc = meson.get_compiler('c')
cxx = meson.get_compiler('cpp')
in_wheel = get_option('wheel')
if in_wheel
  # With a pure package, and the library in libdir, meson-python tags the wheel for every Python.
  python = import('python').find_installation(pure: true)
  package_folder = python.get_install_dir() / 'gpushim'
  include_folder = package_folder / 'include'
else
  python = find_program('python3')
  include_folder = get_option('includedir')
  fortran_folder = get_option('datadir') / 'gpushim/fortran'
endif
add_project_arguments('-D_GNU_SOURCE', language: 'c')

if host_machine.cpu_family() == 'aarch64'
  # As on x86-64, so that results are the same to the bit.
  add_project_arguments('-fsigned-char', '-ffp-contract=off', '-Wno-psabi', language: ['c', 'cpp'])
endif

public_inc = include_directories('include')
private_inc = include_directories('.', 'include', 'lib')

subdir('tools/meson')
subdir('kernels')
subdir('lib')

gpushim = shared_library('gpushim', gpu_sources,
                         soversion: 1,
                         c_args: library_args + gpu_args,
                         include_directories: private_inc,
                         dependencies: gpushim_core_deps + gpu_deps,
                         gnu_symbol_visibility: 'hidden',
                         link_whole: gpushim_core,
                         link_language: 'c',
                         link_args: library_link_args,
                         link_depends: exports,
                         install: true)
gpushim_dep = declare_dependency(link_with: gpushim, include_directories: public_inc)

subdir('tools/package')
subdir('tools/gpuinfo')

if with_cuda and not in_wheel
  subdir('tools/bench')
endif

check_dep = dependency('check', static: true, required: get_option('tests'))
if check_dep.found()
  subdir('tests/c')
  subdir('tests/fuzz')
endif

if not in_wheel
  subdir('bindings/fortran')
  if check_dep.found()
    subdir('tests/fortran')
    subdir('tests/mpi')
  endif
endif
