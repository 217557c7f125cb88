control_args = ['-Wl,--version-script=' + meson.current_source_dir() / 'controls.map']

# The library with simulated GPUs in place of CUDA. It is never installed.
gpushim_simulated = shared_library('gpushim',
                                   'algorithms.c', 'discover.c', 'graphs.c', 'memory.c',
                                   'modules.c', 'queue.c',
                                   soversion: 1,
                                   include_directories: private_inc,
                                   implicit_include_directories: false,
                                   dependencies: gpushim_core_deps,
                                   gnu_symbol_visibility: 'hidden',
                                   link_whole: gpushim_core,
                                   link_language: 'c',
                                   link_args: library_link_args + control_args,
                                   link_depends: exports + files('controls.map'))
