core_sources += files(
  'bins.c',
  'histogram.c',
  'mask.c',
  'sequence.c',
  'take.c',
)
