# `tools/dev fuzz` builds these with clang. They are listed so that `tools/dev lint` reads them.
static_library('fuzz',
               'entry.c',
               'fuzz_binary.c',
               'fuzz_cache.c',
               'fuzz_compile_options.c',
               'fuzz_names.c',
               'fuzz_rewrite.c',
               'fuzz_signature.c',
               'fuzz_solver_options.c',
               'fuzz_tokens.c',
               c_args: '-Wno-unused-parameter',
               include_directories: private_inc,
               build_by_default: false)
