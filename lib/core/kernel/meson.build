core_sources += files(
  'argument.c',
  'argument_texture.c',
  'compile.c',
  'graph.c',
  'instance.c',
  'kernel.c',
  'launch.c',
  'launch_shape.c',
  'module.c',
  'replay.c',
  'variable.c',
)
