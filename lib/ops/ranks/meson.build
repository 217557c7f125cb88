core_sources += files(
  'communicator.c',
  'compare.c',
  'messages.c',
  'numbering.c',
  'schedule.c',
)
