core_sources += files(
  'attachment.c',
  'cycle.c',
  'engine.c',
  'explain.c',
  'method.c',
  'regions.c',
  'settings.c',
  'shared_regions.c',
  'solve.c',
  'solver.c',
  'verdict.c',
  'workspace.c',
)
