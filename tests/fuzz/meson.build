test('differential', python, args: [files('run'), '--seed', '50', '--programs', sanitized ? '60' : '200',
  '--large-every', '200', '--native', '0.05'], suite: 'fuzz', env: command_env, depends: escapement, timeout: 600)
test('tester', python, args: files('test_tester.py'), suite: 'fuzz', env: command_env,
  depends: escapement, timeout: 300)
