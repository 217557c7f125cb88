# What `meson install` and the wheel hold beside the library and gpuinfo.
install_subdir('../../include', install_dir: include_folder, strip_directory: true)

if in_wheel
  install_subdir('../../bindings/python/gpushim', install_dir: package_folder,
                 strip_directory: true)
  subdir_done()
endif

# Meson's own module would list the static CUDA runtime, which users neither have nor need.
library_folder = get_option('libdir')
prefix = get_option('prefix')
top = prefix
if get_option('pkgconfig.relocatable')
  top = '${pcfiledir}/..'
  foreach part : library_folder.split('/')
    top = top / '..'
  endforeach
endif
foreach name, folders : {
  'gpushim.pc': [top / library_folder, top / include_folder, top / fortran_folder],
  'gpushim-uninstalled.pc': [meson.project_build_root(), meson.project_source_root() / 'include',
                             meson.project_build_root() / 'bindings/fortran'],
}
  configure_file(input: 'gpushim.pc.in', output: name,
                 configuration: {'VERSION': meson.project_version(),
                                 'LIBDIR': folders[0].replace(' ', '\\ '),
                                 'INCLUDEDIR': folders[1].replace(' ', '\\ '),
                                 'FORTRANDIR': folders[2].replace(' ', '\\ ')},
                 install: name == 'gpushim.pc',
                 install_dir: library_folder / 'pkgconfig')
endforeach

foreach name : ['gpushimConfig.cmake', 'gpushimConfigVersion.cmake']
  configure_file(input: name + '.in', output: name, format: 'cmake@',
                 configuration: {'VERSION': meson.project_version(),
                                 'LIBDIR': prefix / library_folder,
                                 'INCLUDEDIR': prefix / include_folder,
                                 'FORTRANDIR': prefix / fortran_folder},
                 install_dir: library_folder / 'cmake/gpushim')
endforeach
