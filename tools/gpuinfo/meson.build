# Run paths are relative to $ORIGIN, so that a build folder or an installation can move.
# auditwheel refuses a binary inside a pure package, so a wheel has it beside the library.
gpuinfo = executable('gpuinfo', 'main.c', 'facts.c', 'report_json.c', 'report_text.c',
                     dependencies: gpushim_dep,
                     install: true,
                     install_dir: get_option(in_wheel ? 'libdir' : 'bindir'),
                     install_rpath: in_wheel ? '' : '$ORIGIN' / '..' / get_option('libdir'))
if not in_wheel
  install_man('gpuinfo.1')
endif
