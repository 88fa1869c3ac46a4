test('graph', executable('graph', 'graph.c', c_args: sanitized ? '-DSEEDS=1' : '-DSEEDS=2',
  dependencies: [gc_dep, cmocka]), suite: 'gc', timeout: 300, priority: 1)
test('machine', executable('machine', 'machine.c', dependencies: [base_dep, cmocka]), suite: 'gc')
test('incremental', python, args: files('test_incremental.py'), suite: 'gc', env: command_env, depends: escapement,
  timeout: 300, priority: 1)
# A sanitizer's own memory would count against the heap's cap.
foreach topic : sanitized ? ['Workloads'] : ['Workloads', 'Large']
  test(topic.to_lower(), python, args: [files('test_heaps.py'), topic], suite: 'gc', env: command_env,
    depends: escapement, timeout: 300)
endforeach
