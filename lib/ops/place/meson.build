core_sources += files(
  'place.c',
)
