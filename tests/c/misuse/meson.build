misuse_sources = files(
  'arguments.c',
  'moves_basic.c',
  'moves_formulas.c',
  'moves_images.c',
  'moves_kernels.c',
  'moves_memory.c',
  'moves_operations.c',
  'moves_selection.c',
  'moves_sparse.c',
  'views.c',
  'walk.c',
  'world.c',
)
