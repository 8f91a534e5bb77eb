name: train
time_limit: 1800s
retries:
  limit: 0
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
      - script: |
          #!/bin/bash
          srun app "$(hostname)"
        working_directory: /lab/run
        resources: {}
written_for: slurm
native_configs:
  slurm:
    signal: B:USR1@60
files:
  - path: run.cfg
    content: cmF0ZTogMC41Cg==
