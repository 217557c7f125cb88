# In the order of the layers: each folder uses only those before it.
core_sources = []
subdir('base')
subdir('compiler')
subdir('compiler/revise')
subdir('backend')
subdir('cpu')
subdir('cpu/check')
subdir('cpu/compiler')
subdir('cpu/watch')
subdir('core/device')
subdir('core/memory')
subdir('core/copy')
subdir('core/texture')
subdir('core/kernel')
subdir('ops')
subdir('ops/tile')
subdir('ops/formula')
subdir('ops/resample')
subdir('ops/scan')
subdir('ops/filter')
subdir('ops/select')
subdir('ops/sort')
subdir('ops/ranks')
subdir('ops/sparse')
subdir('ops/precondition')
subdir('ops/solve')
subdir('ops/place')
core_sources += custom_target(output: 'embedded.c', depfile: 'embedded.d',
                              command: [python, '-B', embed_headers, '@OUTPUT@', '@DEPFILE@',
                                        meson.project_source_root() / 'include'])

# A backend's entry takes every parameter of the table, whether it needs it or not.
library_args = ['-Wno-unused-parameter', '-Wmissing-prototypes', '-Wvla']
# These make a launch that does not match its kernel an error in every build.
library_args += ['-Werror=implicit-function-declaration', '-Werror=incompatible-pointer-types']
library_args += '-Werror=switch' # for kernels/covers.h
library_args += cc.get_supported_arguments('-fvect-cost-model=dynamic')
# ThreadSanitizer does not follow the fence that a watched kernel asks for, and GCC says so.
library_args += cc.get_supported_arguments('-Wno-tsan')
gpushim_core_deps = [dependency('threads'), dependency('dl'), cc.find_library('m'),
                     cxx.find_library('stdc++', static: true)]

# fiber_switch returns to another caller than its own, which a shadow stack takes for an attack.
# The linker marks a library for them only if every object is marked, so this one never is.
no_shadow_stack = {'x86_64': ['-fcf-protection=none', '-fcf-protection=branch'],
                   'aarch64': ['-mbranch-protection=pac-ret+bti']}
no_shadow_stack = no_shadow_stack.get(host_machine.cpu_family(), [])
fibers = static_library('fibers', 'cpu/fiber.c',
                        c_args: library_args + cc.get_supported_arguments(no_shadow_stack),
                        gnu_symbol_visibility: 'hidden',
                        pic: true)

# A target of its own, so that no other file of the core sees the toolkit's headers.
profile = static_library('profile', 'base/profile.c',
                         c_args: library_args + (with_cuda ? cuda_include + '-DWITH_NVTX' : []),
                         gnu_symbol_visibility: 'hidden',
                         pic: true)

# All but the GPU's backend, so that the tests can put a simulated one in its place.
gpushim_core = static_library('gpushim_core', core_sources,
                              objects: [kernel_objects, fibers.extract_objects('cpu/fiber.c'),
                                        profile.extract_all_objects(recursive: false)],
                              c_args: library_args,
                              include_directories: private_inc,
                              implicit_include_directories: false,
                              dependencies: gpushim_core_deps,
                              gnu_symbol_visibility: 'inlineshidden',
                              pic: true)

gpu_sources = files('cuda/absent.c')
gpu_args = []
gpu_deps = []
if with_cuda
  subdir('cuda')
  gpu_sources += custom_target(input: fatbins, output: 'fatbins.c',
                               command: [python, '-B', embed_fatbins, '@OUTPUT@', '@INPUT@'])
  gpu_sources += custom_target(input: 'cuda/compiler/prelude.cuh', output: 'prelude.c',
                               command: [python, '-B', embed_text, '@OUTPUT@', 'compiler_prelude',
                                         '@INPUT@'])
  gpu_sources += cub_objects
  gpu_args += '-DOLDEST_ARCHITECTURE=' + architectures[0]
  gpu_deps += cudart_dep
endif

exports = files('exports.map')
library_link_args = ['-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
                     '-Wl,-z,nodelete', '-static-libgcc']
