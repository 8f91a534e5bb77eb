name: pair
retries:
  limit: 0
  scope: RETRY_SCOPE_JOB
  count_lost_nodes: false
groups:
  - name: group-0
    replicas: 2
    containers:
      - name: main
        image: example.com/app:1
        script: |
          #!/bin/bash
          srun left : right
  - name: group-1
    tasks: 2
    containers:
      - name: main
        image: example.com/app:1
        resources:
          cpu_per_task: "3"
written_for: slurm
spellings: ["kubernetes:jobset"]
