core_sources = files(
  'core/advice.c',
  'core/aliases.c',
  'core/argument.c',
  'core/argument_image.c',
  'core/array.c',
  'core/array_copy.c',
  'core/array_layout.c',
  'core/buffer.c',
  'core/builtin.c',
  'core/cache.c',
  'core/captured.c',
  'core/compile_request.c',
  'core/copy.c',
  'core/copy_device.c',
  'core/copy_host.c',
  'core/descriptor.c',
  'core/device.c',
  'core/device_choice.c',
  'core/dlpack.c',
  'core/dtype.c',
  'core/elf_image.c',
  'core/error.c',
  'core/event.c',
  'core/file.c',
  'core/fingerprint.c',
  'core/graph.c',
  'core/guard.c',
  'core/handle.c',
  'core/host.c',
  'core/image.c',
  'core/import.c',
  'core/instance.c',
  'core/kernel.c',
  'core/launch.c',
  'core/launch_shape.c',
  'core/ledger.c',
  'core/locks.c',
  'core/macros.c',
  'core/mapping.c',
  'core/module.c',
  'core/number.c',
  'core/obtain.c',
  'core/pins.c',
  'core/plan.c',
  'core/poll.c',
  'core/program.c',
  'core/program_cache.c',
  'core/property.c',
  'core/python.c',
  'core/queue.c',
  'core/quota.c',
  'core/recording.c',
  'core/references.c',
  'core/retirement.c',
  'core/search_path.c',
  'core/sha256.c',
  'core/signature.c',
  'core/span.c',
  'core/staging.c',
  'core/stream.c',
  'core/surface.c',
  'core/symbol.c',
  'core/text.c',
  'core/text_list.c',
  'core/texture.c',
  'core/texture_settings.c',
  'core/timeline.c',
  'core/tokens.c',
  'core/tracking.c',
  'core/transfer.c',
  'core/usage.c',
  'core/variable.c',
  'core/workers.c',
  'cpu/backend.c',
  'cpu/block.c',
  'cpu/compile.c',
  'cpu/context.c',
  'cpu/exports.c',
  'cpu/image.c',
  'cpu/launch.c',
  'cpu/linkage.c',
  'cpu/module.c',
  'cpu/options.c',
  'cpu/process.c',
  'cpu/properties.c',
  'cpu/reduce.c',
  'cpu/rewrite.c',
  'cpu/scan.c',
  'cpu/sort.c',
  'cpu/stacks.c',
  'cpu/surface.c',
  'cpu/texture.c',
  'cpu/uses.c',
  'cpu/workshop.c',
  'ops/operand.c',
  'ops/sample.c',
)
subdir('ops/ndimage')
subdir('ops/sort')
subdir('ops/scan')
subdir('ops/sparse')
subdir('ops/precondition')
core_sources += custom_target(output: 'embedded.c', depfile: 'embedded.d',
                              command: [python, '-B', embed_headers, '@OUTPUT@', '@DEPFILE@',
                                        meson.project_source_root() / 'include'])

# A backend's entry takes every parameter of the table, whether it needs it or not.
library_args = ['-Wno-unused-parameter', '-Wmissing-prototypes', '-Wvla']
library_args += cc.get_supported_arguments('-fvect-cost-model=dynamic')
gpushim_core_deps = [dependency('threads'), dependency('dl'), cc.find_library('m'),
                     cxx.find_library('stdc++', static: true)]

# All but the GPU's backend, so that the tests can put a simulated one in its place.
gpushim_core = static_library('gpushim_core', core_sources, kernel_sources,
                              c_args: library_args,
                              cpp_args: kernel_args,
                              include_directories: private_inc,
                              implicit_include_directories: false,
                              dependencies: gpushim_core_deps,
                              gnu_symbol_visibility: 'inlineshidden',
                              pic: true)

gpu_sources = files('cuda/absent.c')
gpu_args = []
gpu_deps = []
if with_cuda
  gpu_sources = files(
    'cuda/array.c',
    'cuda/capture.c',
    'cuda/compile.c',
    'cuda/compiler_input.c',
    'cuda/compiler_types.c',
    'cuda/compiler_uses.c',
    'cuda/context.c',
    'cuda/discover.c',
    'cuda/graph.c',
    'cuda/launch.c',
    'cuda/link.c',
    'cuda/memory.c',
    'cuda/module.c',
    'cuda/pointer.c',
    'cuda/pool.c',
    'cuda/properties.c',
    'cuda/reduce.c',
    'cuda/scan.c',
    'cuda/sort.c',
    'cuda/stream.c',
    'cuda/toolkit.c',
    'cuda/toolkit_places.c',
  )
  gpu_sources += custom_target(input: fatbins, output: 'fatbins.c',
                               command: [python, '-B', embed_fatbins, '@OUTPUT@', '@INPUT@'])
  gpu_sources += custom_target(input: 'cuda/prelude.cuh', output: 'prelude.c',
                               command: [python, '-B', embed_text, '@OUTPUT@', 'compiler_prelude',
                                         '@INPUT@'])
  gpu_sources += cub_objects
  gpu_args += '-DOLDEST_ARCHITECTURE=' + architectures[0]
  gpu_deps += cudart_dep
endif

exports = files('exports.map')
library_link_args = ['-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
                     '-Wl,-z,nodelete', '-static-libgcc']
