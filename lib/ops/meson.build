core_sources += files(
  'axis.c',
  'operand.c',
  'tiling.c',
)
