# Each file is built twice: by nvcc into a fatbin, and by the host compiler for the CPU device.
kernel_files = [
  'copy/copy',
  'resample/interpolate',
  'resample/prefilter',
  'resample/texture',
  'scan/scan',
  'sort/search',
  'sort/sort',
  'sparse/sparse',
  'sparse/traits',
  'precondition/ainv',
  'precondition/multigrid',
  'solve/krylov',
  'solve/regions',
]

kernel_sources = []
fatbins = []
foreach path : kernel_files
  name = path.split('/')[-1]
  kernel_sources += configure_file(input: 'host.cpp.in', output: name + '.cpp',
                                   configuration: {'PATH': path, 'NAME': name})
  if with_cuda
    fatbins += custom_target(input: path + '.cu', output: name + '.fatbin', depfile: name + '.d',
                             command: [nvcc, nvcc_args, '-I' + meson.project_source_root(),
                                       '-fatbin', '-MD', '-MF', '@DEPFILE@', '@INPUT@',
                                       '-o', '@OUTPUT@'])
  endif
endforeach

if with_cuda
  subdir('cub')
endif

# Kernels read memory through whichever type suits the move, and need nothing of libstdc++.
kernel_args = ['-fno-exceptions', '-fno-rtti', '-fno-strict-aliasing', '-fno-math-errno']
kernel_args += '-DGSH_CPU_BUILTIN'
# Tracking the variables of so much inlined code takes as long again as compiling it.
if get_option('debug') and get_option('optimization') != '0'
  kernel_args += '-g1'
endif
kernel_args += '-Werror=switch' # for covers.h
kernel_args += cxx.get_supported_arguments('-fno-extern-tls-init')
