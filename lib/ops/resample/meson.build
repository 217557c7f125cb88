core_sources += files(
  'affine.c',
  'diagonal.c',
  'general.c',
  'interpolate.c',
  'moves.c',
  'prefilter.c',
  'resample.c',
  'run.c',
  'texture.c',
  'tiled.c',
)
