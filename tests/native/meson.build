# Under the sanitizers, the differential tester reaches the same passes in less time.
if not sanitized
  test('native', python, args: files('test_native.py'), suite: 'native', env: command_env, depends: escapement,
    timeout: 300)
endif
