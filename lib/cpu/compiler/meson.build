core_sources += files(
  'compile.c',
  'exports.c',
  'host_compiler.c',
  'linkage.c',
  'nvidia.c',
  'options.c',
  'process.c',
  'ptx.c',
  'rewrite.c',
  'uses.c',
)
