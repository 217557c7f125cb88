core_sources += files(
  'assemble.c',
  'build.c',
  'csr.c',
  'ghosts.c',
  'halo.c',
  'host_rows.c',
  'launch.c',
  'matrix.c',
  'traits.c',
)
