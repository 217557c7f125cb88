core_sources += files(
  'keys.c',
  'merge.c',
  'plain.c',
  'queries.c',
  'search.c',
  'sort.c',
)
