core_sources += files(
  'outline.c',
  'revise.c',
  'revision.c',
  'selection.c',
  'sources.c',
  'vocabulary.c',
  'words.c',
)
