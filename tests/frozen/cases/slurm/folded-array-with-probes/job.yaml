name: shards
retries:
  limit: 1
  count_lost_nodes: false
  exit_rules:
    - action: EXIT_ACTION_FAIL_JOB
      codes: [42]
array:
  indices:
    - last: 2999
  max_running: 4
groups:
  - containers:
      - name: main
        image: example.com/app:1
        command: [work, "localhost:6379"]
        liveness_probe:
          command: [alive]
    init_containers:
      - name: cache
        image: example.com/cache:1
        command: [serve]
        sidecar: true
        startup_probe:
          port: 6379
written_for: kubernetes
