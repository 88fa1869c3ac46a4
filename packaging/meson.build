data = get_option('datadir')
install_man(configure_file(input: 'escapement.1.in', output: 'escapement.1',
  configuration: {'VERSION': meson.project_version(), 'DATA': get_option('prefix') / data}))
install_data('completion.bash', rename: 'escapement', install_dir: data / 'bash-completion/completions')
install_subdir('lua-types', install_dir: data / 'escapement')
install_subdir('../scripts', strip_directory: true, install_dir: data / 'escapement/scripts')
install_subdir('../docs', strip_directory: true, install_dir: data / 'doc/escapement')
if has_dygraphs
  install_data('../report/draw/web/dygraphs-LICENSE.txt', install_dir: data / 'doc/escapement')
endif
install_data('../LICENSE', install_dir: data / 'doc/escapement')
