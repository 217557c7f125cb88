core_sources += files(
  'conversion.c',
  'copy.c',
  'copy_device.c',
  'copy_host.c',
  'mapping.c',
  'plan.c',
  'staging.c',
  'transfer.c',
)
