name: shards
retries:
  limit: 6
  scope: RETRY_SCOPE_JOB
  count_lost_nodes: true
array:
  indices:
    - last: 2
  max_running: 1
groups:
  - containers:
      - name: main
        image: example.com/app:1
        command: [work]
written_for: kubernetes
