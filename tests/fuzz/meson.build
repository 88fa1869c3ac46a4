# The few seeds under the sanitizers draw every model, tier, collector and switch.
test('differential', python, args: [files('run'), '--seed', sanitized ? '490' : '50', '--programs', sanitized ? '20' : '120',
  '--large-every', '120', '--native', '0.05'], suite: 'fuzz', env: command_env, depends: escapement, timeout: 600,
  priority: 2)
test('tester', python, args: files('test_tester.py'), suite: 'fuzz', env: command_env,
  depends: escapement, timeout: 300)
test('ordinary', python, args: [files('run'), '--ordinary', '--programs', sanitized ? '8' : '60', '--native', '0.05'],
  suite: 'fuzz', env: command_env, depends: escapement, timeout: 300)
