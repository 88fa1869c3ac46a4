# The examples check the manual, not the C code, so the sanitized build has nothing to add.
if not sanitized
  test('manual', python, args: files('test_manual.py'), suite: 'docs', timeout: 300, env: command_env,
    depends: escapement)
endif
