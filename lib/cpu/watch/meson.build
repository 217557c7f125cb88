core_sources += files(
  'hooks.c',
  'progress.c',
  'watch.c',
)
