core_sources += files(
  'assemble.c',
  'csr.c',
  'launch.c',
  'matrix.c',
  'traits.c',
)
