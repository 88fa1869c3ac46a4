test('differential', python, args: [files('run'), '--seed', '50', '--programs', sanitized ? '60' : '200'],
  suite: 'fuzz', env: command_env, depends: escapement, timeout: 600)
