subdir('simulated')
subdir('misuse')

# Built as the manual tells users to. The tests read them from beside their own program.
kernel_include = '-I' + meson.project_source_root() / 'include'
images = [custom_target(input: 'ahead.cu', output: 'ahead.so', depfile: 'ahead.so.d',
                        command: [cxx.cmd_array(), '-std=c++17', '-O2', '-shared', '-fPIC',
                                  '-fno-semantic-interposition', '-fno-strict-aliasing',
                                  cxx.get_supported_arguments('-fno-extern-tls-init'),
                                  kernel_include, '-MD', '-MF', '@DEPFILE@',
                                  '-x', 'c++', '@INPUT@', '-o', '@OUTPUT@'])]
if with_cuda
  images += custom_target(input: 'ahead.cu', output: 'ahead.fatbin',
                          command: [nvcc, nvcc_args, '-fatbin', '@INPUT@', '-o', '@OUTPUT@'])
endif

suite_deps = [check_dep, dependency('threads'), cc.find_library('m')]

# Linked whole, because each test enrols itself and nothing refers to it.
suite = static_library('suite',
                       'image.c',
                       'kernels.c',
                       'main.c',
                       'model.c',
                       'suite.c',
                       'team.c',
                       'test_argument.c',
                       'test_arithmetic.c',
                       'test_array.c',
                       'test_buffer.c',
                       'test_copy.c',
                       'test_descriptor.c',
                       'test_device.c',
                       'test_dlpack.c',
                       'test_graph.c',
                       'test_guard.c',
                       'test_handle.c',
                       'test_image.c',
                       'test_import.c',
                       'test_large.c',
                       'test_launch.c',
                       'test_limits.c',
                       'test_mapping.c',
                       'test_misuse.c',
                       'test_module.c',
                       'test_ndimage.c',
                       'test_order.c',
                       'test_preconditioner.c',
                       'test_races.c',
                       'test_resample.c',
                       'test_scan.c',
                       'test_sha256.c',
                       'test_shape.c',
                       'test_solver.c',
                       'test_sort.c',
                       'test_sparse.c',
                       'test_status.c',
                       'test_stream.c',
                       'test_texture.c',
                       'test_threads.c',
                       'test_tracking.c',
                       'test_view.c',
                       '../../lib/base/sha256.c',
                       misuse_sources,
                       include_directories: public_inc,
                       dependencies: suite_deps)

# Meson gives each program a run path relative to itself, so the build folder may be moved.
real = executable('test_gpushim', link_whole: suite, link_depends: images,
                  dependencies: suite_deps + gpushim_dep)
simulated = executable('test_gpushim_simulated',
                       link_whole: suite,
                       link_with: gpushim_simulated,
                       link_depends: images,
                       # So that LD_LIBRARY_PATH cannot put the real library in its place.
                       link_args: '-Wl,--disable-new-dtags',
                       dependencies: suite_deps)

# The library's own objects, linked so that its allocations pass through faults/host.c.
wrapped = ['calloc', 'free', 'malloc', 'mmap64', 'posix_memalign', 'posix_spawn', 'pthread_create',
           'realloc', 'strndup', 'tsearch', 'vasprintf', '__vasprintf_chk']
wrap_args = ['-Wl,--wrap=' + ',--wrap='.join(wrapped)]
faults = static_library('faults',
                        'faults/backend.c',
                        'faults/compiler.c',
                        'faults/host.c',
                        'faults/inject.c',
                        'faults/sweep.c',
                        # Tests run in this order. The last three would use up the first uses.
                        'faults/test_memory.c',
                        'faults/test_images.c',
                        'faults/test_algorithms.c',
                        'faults/test_solvers.c',
                        'faults/test_kernels.c',
                        'faults/test_compilation.c',
                        'faults/test_endurance.c',
                        'faults/test_scaling.c',
                        objects: suite.extract_objects('kernels.c', 'main.c', 'model.c', 'suite.c'),
                        include_directories: private_inc,
                        dependencies: suite_deps)
faults_simulated = executable('test_faults_simulated',
                              objects: gpushim_simulated.extract_all_objects(recursive: false),
                              link_whole: [faults, gpushim_core],
                              link_args: wrap_args,
                              link_depends: images,
                              dependencies: suite_deps + gpushim_core_deps)
if with_cuda
  # For tools/check-gpu. It is stripped, as it holds a second copy of the library.
  executable('test_faults', 'faults/nvrtc.c', 'faults/target.c', 'faults/test_targets.c',
             include_directories: private_inc,
             objects: gpushim.extract_all_objects(recursive: false),
             link_whole: [faults, gpushim_core],
             link_args: wrap_args + ['-Wl,--wrap=dlsym', '-s'],
             link_depends: images,
             dependencies: suite_deps + gpushim_core_deps + gpu_deps)
endif

on_gpu = {'GPUSHIM_DEVICE': 'cuda'}
guarded = {'GPUSHIM_CHECK': '1', 'CK_RUN_CASE': 'guard'}
test('c', real, timeout: 600)
test('c, guarded', real, env: guarded)
test('c, simulated GPUs', simulated, env: on_gpu, timeout: 600)
test('c, simulated GPUs, guarded', simulated, env: on_gpu + guarded)
test('faults', faults_simulated, env: {'GPUSHIM_DEVICE': 'cpu'}, timeout: 600)
test('faults, simulated GPUs', faults_simulated, env: on_gpu, timeout: 600)
