core_sources += files(
  'boxes.c',
  'correlate.c',
  'filter.c',
  'gaussian.c',
  'pass.c',
  'rank.c',
  'request.c',
  'run.c',
  'separable.c',
  'tiled.c',
)
