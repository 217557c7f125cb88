core_sources += files(
  'boxes.c',
  'correlate.c',
  'filter.c',
  'rank.c',
  'request.c',
  'run.c',
)
