core_sources += files(
  'operand.c',
)
