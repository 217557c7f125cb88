core_sources += files(
  'layout.c',
  'points.c',
  'progress.c',
  'spill.c',
  'tiles.c',
  'window.c',
)
