core_sources += files(
  'checked_hooks.c',
  'hooks.c',
  'progress.c',
  'watch.c',
)
