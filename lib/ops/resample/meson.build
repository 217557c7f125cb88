core_sources += files(
  'homogeneous.c',
  'interpolate.c',
  'prefilter.c',
  'resample.c',
  'texture.c',
)
