foreach topic : ['Language', 'Library', 'Optimiser', 'Sizes', 'Traps', 'Errors', 'Warnings']
  test(topic.to_lower(), python, args: [files('test_corpus.py'), topic], suite: 'vm',
    env: command_env + {'ESCAPEMENT_QUICK': sanitized ? '1' : '0'}, depends: escapement, timeout: 600)
endforeach
