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
                       'base/test_descriptor.c',
                       'base/test_float_modes.c',
                       'base/test_handle.c',
                       'base/test_sha256.c',
                       'base/test_status.c',
                       'copy/test_copy.c',
                       'copy/test_mapping.c',
                       'device/test_device.c',
                       'device/test_order.c',
                       'device/test_races.c',
                       'device/test_stream.c',
                       'device/test_threads.c',
                       'filter/test_filter.c',
                       'formula/test_formula.c',
                       'kernel/test_argument.c',
                       'kernel/test_graph.c',
                       'kernel/test_launch.c',
                       'kernel/test_module.c',
                       'kernel/test_shape.c',
                       'memory/test_buffer.c',
                       'memory/test_dlpack.c',
                       'memory/test_guard.c',
                       'memory/test_import.c',
                       'memory/test_large.c',
                       'memory/test_tracking.c',
                       'memory/test_view.c',
                       'misuse/test_misuse.c',
                       'precondition/test_preconditioner.c',
                       'ranks/job.c',
                       'ranks/ring.c',
                       'ranks/test_communicator.c',
                       'ranks/test_spread.c',
                       'resample/test_ndimage.c',
                       'resample/test_resample.c',
                       'scan/test_scan.c',
                       'solve/test_solver.c',
                       'sort/test_sort.c',
                       'sparse/test_sparse.c',
                       'texture/test_array.c',
                       'texture/test_limits.c',
                       'texture/test_texture.c',
                       'texture/test_texture_kinds.c',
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
                        'faults/test_formulas.c',
                        'faults/test_solvers.c',
                        'faults/test_ranks.c',
                        'faults/test_kernels.c',
                        'faults/test_compilation.c',
                        'faults/test_references.c',
                        'faults/test_endurance.c',
                        'faults/test_scaling.c',
                        objects: suite.extract_objects('kernels.c', 'main.c', 'model.c', 'suite.c',
                                                       'ranks/job.c', 'ranks/ring.c'),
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
  shared_module('profiler', 'profiler.c', c_args: cuda_include)
  executable('compile_for', 'compile_for.c',
             include_directories: private_inc,
             objects: gpushim.extract_all_objects(recursive: false),
             link_whole: gpushim_core,
             link_args: '-s',
             link_depends: images,
             dependencies: gpushim_core_deps + gpu_deps)
endif

on_gpu = {'GPUSHIM_DEVICE': 'cuda'}
guarded = {'GPUSHIM_CHECK': '1', 'CK_RUN_CASE': 'guard'}
test('c', real, timeout: 600)
test('c, guarded', real, env: guarded)
test('c, simulated GPUs', simulated, env: on_gpu, timeout: 600)
test('c, simulated GPUs, guarded', simulated, env: on_gpu + guarded)
test('faults', faults_simulated, env: {'GPUSHIM_DEVICE': 'cpu'}, timeout: 600)
test('faults, simulated GPUs', faults_simulated, env: on_gpu, timeout: 600)
