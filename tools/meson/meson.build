embed_headers = files('embed_headers.py')

# Finds the CUDA toolkit. Meson's own CUDA language is not used: it links the shared runtime even
# when asked for the static one, and misses conda's headers.
with_cuda = false
if not get_option('cuda').disabled()
  nvcc = get_option('nvcc')
  if nvcc == ''
    nvcc = run_command(python, files('find_nvcc.py'), check: false).stdout().strip()
  endif
  with_cuda = nvcc != ''
  if get_option('cuda').enabled() and not with_cuda
    error('nvcc is not on PATH, under CUDA_HOME or in /usr/local/cuda. Give -Dnvcc=PATH, ' +
          'let `tools/dev build` fetch it, or give -Dcuda=disabled for the CPU device alone.')
  endif
endif

if with_cuda
  nvcc = find_program(nvcc)
  nvcc_version = run_command(nvcc, '--version', check: true).stdout()
  nvcc_version = nvcc_version.split('release ')[1].split(',')[0]
  if nvcc_version.version_compare('<12.8')
    error('@0@ is CUDA @1@; gpushim needs 12.8 or later'.format(nvcc.full_path(), nvcc_version))
  endif

  toolkit = run_command(python, files('find_toolkit.py'), nvcc.full_path(), check: false)
  if toolkit.returncode() != 0
    error(toolkit.stderr())
  endif
  toolkit = toolkit.stdout().split('\n')
  # Debian's toolkit is in /usr/include, whose place in the search order must not change.
  cuda_include = toolkit[0] == '/usr/include' ? [] : ['-isystem', toolkit[0]]
  cudart_dep = declare_dependency(
    compile_args: cuda_include,
    # A cross file names the other machine's.
    link_args: meson.get_external_property('cudart_static', toolkit[1]),
    dependencies: [dependency('threads'), dependency('dl'), cc.find_library('rt')])

  architectures = get_option('gpu_architectures')
  nvcc_args = ['-std=c++17', '-O3', '-Xfatbin=-compress-all', '-Wno-deprecated-gpu-targets',
               '-I' + meson.project_source_root() / 'include',
               '-gencode=arch=compute_@0@,code=compute_@0@'.format(architectures[0])]
  foreach architecture : architectures
    nvcc_args += '-gencode=arch=compute_@0@,code=sm_@0@'.format(architecture)
  endforeach
  if get_option('werror')
    nvcc_args += '-Werror=all-warnings'
  endif
  embed_fatbins = files('embed_fatbins.py')
  embed_text = files('embed_text.py')
endif
