core_sources += files(
  'affine.c',
  'interpolate.c',
  'prefilter.c',
  'resample.c',
  'texture.c',
)
