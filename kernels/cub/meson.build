# CUB's device-wide algorithms, for the GPU alone. nvcc compiles the host code that launches them
# too, so each file becomes an object of the library. There are several, to build in parallel.
cub_names = ['sort_keys', 'sort_pairs', 'scan']

# The compiler that links these must be the one whose libstdc++ they expect.
foreach word : cxx.cmd_array()
  if not word.startswith('-')
    host_compiler = word
  endif
endforeach

# CUDA 13 moved CUB into a folder of its own. NVTX would look for a profiler at the first call.
cub_args = ['-ccbin', host_compiler, '-Xcompiler=-fPIC,-fvisibility=hidden,-Wall',
            '-DNVTX_DISABLE', '-DCCCL_DISABLE_NVTX', '-DNDEBUG',
            '-I' + meson.project_source_root(), '-I' + meson.project_source_root() / 'lib',
            cuda_include, '-isystem', toolkit[0] / 'cccl']

cub_objects = []
foreach name : cub_names
  cub_objects += custom_target(input: name + '.cu', output: name + '.o', depfile: name + '.d',
                               command: [nvcc, nvcc_args, cub_args, '-c', '-MD', '-MF', '@DEPFILE@',
                                         '@INPUT@', '-o', '@OUTPUT@'])
endforeach
