name: fit
retries:
  limit: 0
  count_lost_nodes: false
groups:
  - containers:
      - command: [srun, train]
        env:
          - name: MODE
            value: fast
written_for: slurm
