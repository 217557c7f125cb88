core_sources += files(
  'compile.c',
  'exports.c',
  'host_compiler.c',
  'linkage.c',
  'options.c',
  'process.c',
  'rewrite.c',
  'uses.c',
)
