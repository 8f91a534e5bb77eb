name: resize
time_limit: 600s
retries:
  limit: 0
  count_lost_nodes: false
array:
  indices:
    - last: 3
groups:
  - containers:
      - image: example.com/tools:1
        command: [resize, --all]
        env:
          - name: SIZE
            value: "64"
        resources:
          cpu: "2"
          memory: 1Gi
          memory_is_limit: true
logs:
  output: resize-%A-%a.out
  error: resize-%A-%a.out
