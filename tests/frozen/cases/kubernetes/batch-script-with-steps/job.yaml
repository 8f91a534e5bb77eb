name: train
time_limit: 1800s
retries:
  limit: 0
  scope: RETRY_SCOPE_ELEMENT
  count_lost_nodes: false
array:
  indices:
    - first: 1
      last: 3
  max_running: 2
groups:
  - replicas: 2
    tasks_per_replica: 2
    containers:
      - name: main
        image: example.com/app:1
        script: |
          #!/bin/bash
          srun app "$(hostname)"
        working_directory: /lab/run
        resources: {}
        mounts:
          - volume: lab
            path: /lab
    volumes:
      - name: lab
        claim:
          name: lab
written_for: slurm
native_configs:
  slurm:
    signal: B:USR1@60
