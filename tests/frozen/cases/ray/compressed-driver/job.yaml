name: train
retries:
  limit: 0
  count_lost_nodes: false
groups:
  - replicas: 2
    containers:
      - script: |
          #!/bin/bash
          srun app
written_for: slurm
