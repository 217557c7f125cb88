core_sources += files(
  'aggregate.c',
  'ainv.c',
  'algebra.c',
  'coarsen.c',
  'invert.c',
  'jacobi.c',
  'multigrid.c',
  'near_null.c',
  'nodes.c',
  'operator.c',
  'setup.c',
  'survey.c',
)
