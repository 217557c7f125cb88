# Each file is built twice: by nvcc into a fatbin, and by the host compiler for the CPU device.
kernel_files = [
  'copy/copy',
  'filter/footprint',
  'filter/pass',
  'formula/formula_complex',
  'formula/formula_narrow',
  'formula/formula_wide',
  'resample/diagonal',
  'resample/general',
  'resample/interpolate',
  'resample/prefilter',
  'resample/texture',
  'scan/lines',
  'select/histogram',
  'select/select',
  'select/sequence',
  'sort/search',
  'sort/sort',
  'sparse/sparse',
  'sparse/traits',
  'precondition/ainv',
  'precondition/multigrid',
  'precondition/single',
  'solve/krylov',
  'solve/regions',
]

# Kernels read memory through whichever type suits the move, and need nothing of libstdc++.
kernel_args = ['-fno-exceptions', '-fno-rtti', '-fno-strict-aliasing', '-fno-math-errno']
kernel_args += '-DGSH_CPU_BUILTIN'
# Tracking the variables of so much inlined code takes as long again as compiling it.
if get_option('debug') and get_option('optimization') != '0'
  kernel_args += '-g1'
endif
kernel_args += '-Werror=switch' # for covers.h
kernel_args += cxx.get_supported_arguments('-fno-extern-tls-init')
# Each thread gets a copy of its argument, and past 256 bytes GCC's own way is slow to start.
kernel_args += cxx.get_supported_arguments('-mstringop-strategy=libcall')

# Instrumented kernels take five times as long to optimize as to compile, and only copies move
# enough data in the tests to repay that. ThreadSanitizer does not follow the kernels' fences.
sanitizers = '@0@'.format(get_option('b_sanitize'))
unoptimized = 'address' in sanitizers or 'thread' in sanitizers ? ['-O0'] : []
if 'thread' in sanitizers
  kernel_args += '-fno-sanitize=thread'
endif

# Fatbins do not depend on the host, so a cross file may name the folder of another build's.
built_fatbins = meson.get_external_property('fatbins', '')

kernel_objects = []
fatbins = []
foreach path : kernel_files
  name = path.split('/')[-1]
  host_source = configure_file(input: 'host.cpp.in', output: name + '.cpp',
                               configuration: {'PATH': path, 'NAME': name})
  host_code = static_library(name, host_source,
                             cpp_args: kernel_args + (name == 'copy' ? [] : unoptimized),
                             include_directories: private_inc,
                             implicit_include_directories: false,
                             gnu_symbol_visibility: 'inlineshidden',
                             pic: true)
  kernel_objects += host_code.extract_all_objects(recursive: false)
  if built_fatbins != ''
    fatbins += built_fatbins / name + '.fatbin'
  elif with_cuda
    fatbins += custom_target(input: path + '.cu', output: name + '.fatbin', depfile: name + '.d',
                             command: [nvcc, nvcc_args, '-I' + meson.project_source_root(),
                                       '-fatbin', '-MD', '-MF', '@DEPFILE@', '@INPUT@',
                                       '-o', '@OUTPUT@'])
  endif
endforeach

if with_cuda
  subdir('cub')
endif
