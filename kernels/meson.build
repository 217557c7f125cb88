# Each file is built twice: by nvcc into a fatbin, and by the host compiler for the CPU device.
kernel_names = [
  'ainv',
  'copy',
  'interpolate',
  'krylov',
  'multigrid',
  'prefilter',
  'regions',
  'scan',
  'search',
  'sort',
  'sparse',
  'texture',
  'traits',
]

kernel_sources = []
fatbins = []
foreach name : kernel_names
  kernel_sources += configure_file(input: 'host.cpp.in', output: name + '.cpp',
                                   configuration: {'NAME': name})
  if with_cuda
    fatbins += custom_target(input: name + '.cu', output: name + '.fatbin', depfile: name + '.d',
                             command: [nvcc, nvcc_args, '-fatbin', '-MD', '-MF', '@DEPFILE@',
                                       '@INPUT@', '-o', '@OUTPUT@'])
  endif
endforeach

if with_cuda
  subdir('cub')
endif

# Kernels read memory through whichever type suits the move, and need nothing of libstdc++.
kernel_args = ['-fno-exceptions', '-fno-rtti', '-fno-strict-aliasing', '-fno-math-errno']
kernel_args += '-DGSH_CPU_BUILTIN'
kernel_args += cxx.get_supported_arguments('-fno-extern-tls-init')
