core_sources += files(
  'keys.c',
  'plain.c',
  'queries.c',
  'search.c',
  'sort.c',
)
