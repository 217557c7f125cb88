core_sources += files(
  'difference.c',
  'elements.c',
  'lines.c',
  'reduce.c',
  'scan.c',
)
