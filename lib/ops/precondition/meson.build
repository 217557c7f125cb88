core_sources += files(
  'aggregate.c',
  'ainv.c',
  'algebra.c',
  'coarsen.c',
  'invert.c',
  'jacobi.c',
  'multigrid.c',
  'nodes.c',
  'survey.c',
)
