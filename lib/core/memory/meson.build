core_sources += files(
  'allocations.c',
  'buffer.c',
  'dlpack.c',
  'guard.c',
  'import.c',
  'numbers.c',
  'pins.c',
  'python.c',
  'span.c',
  'synchronize.c',
  'tracking.c',
)
