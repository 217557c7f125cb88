core_sources += files('live.c')
