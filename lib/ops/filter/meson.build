core_sources += files(
  'filter.c',
  'request.c',
  'run.c',
)
