core_sources += files(
  'array.c',
  'array_copy.c',
  'array_layout.c',
  'border.c',
  'surface.c',
  'texture.c',
  'texture_settings.c',
)
