python = find_program('python3')
sanitized = get_option('b_sanitize') != 'none'
command_env = {'ESCAPEMENT': escapement.full_path(), 'PYTHONDONTWRITEBYTECODE': '1'}

subdir('docs')
subdir('driver')
subdir('vm')
subdir('fuzz')
