test('graph', executable('graph', 'graph.c', dependencies: [gc_dep, cmocka]), suite: 'gc', timeout: 300)
test('incremental', python, args: files('test_incremental.py'), suite: 'gc', env: command_env, depends: escapement,
  timeout: 300)
# A sanitizer's own memory would count against the heap's cap.
foreach topic : sanitized ? ['Workloads'] : ['Workloads', 'Large']
  test(topic.to_lower(), python, args: [files('test_heaps.py'), topic], suite: 'gc', env: command_env,
    depends: escapement, timeout: 300)
endforeach
