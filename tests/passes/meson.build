test('passes', python, args: files('test_passes.py'), suite: 'passes', env: command_env, depends: escapement)
