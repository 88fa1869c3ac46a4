python = find_program('python3')
sanitized = get_option('b_sanitize') != 'none'
command_env = {'ESCAPEMENT': escapement.full_path(), 'PYTHONDONTWRITEBYTECODE': '1',
  'PYTHONPATH': meson.current_source_dir() / 'driver'}

test('layers', python, args: files('test_layers.py'), suite: 'driver')

subdir('gc')
subdir('docs')
subdir('driver')
subdir('report')
subdir('vm')
subdir('passes')
subdir('models')
subdir('native')
subdir('fuzz')
