core_sources += files(
  'checker.c',
  'heap.c',
  'lines.c',
  'order.c',
  'races.c',
  'regions.c',
  'report.c',
  'stall.c',
)
