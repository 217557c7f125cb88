core_sources += files(
  'affine.c',
  'general.c',
  'interpolate.c',
  'prefilter.c',
  'resample.c',
  'texture.c',
)
