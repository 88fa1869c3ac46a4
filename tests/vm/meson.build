foreach topic : ['Language', 'Library', 'Optimiser', 'Sizes', 'Traps', 'Errors', 'Warnings']
  # These fork hundreds of short rows.
  test(topic.to_lower(), python, args: [files('test_corpus.py'), topic], suite: 'vm', depends: escapement, timeout: 600,
    env: command_env + {'ASAN_OPTIONS': 'quarantine_size_mb=2'}, priority: 1)
endforeach
test('lua-library', python, args: files('test_lua_library.py'), suite: 'vm', depends: escapement, env: command_env)
