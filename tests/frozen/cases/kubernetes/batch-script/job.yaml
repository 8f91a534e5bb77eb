name: sweep
retries:
  limit: 0
  scope: RETRY_SCOPE_ELEMENT
  count_lost_nodes: false
array:
  indices:
    - first: 2
      last: 8
      step: 3
groups:
  - containers:
      - name: main
        image: example.com/app:1
        script: |
          #!/bin/bash
          module load app
          app --seed "$SLURM_ARRAY_TASK_ID" run.cfg
        working_directory: /lab/run
        resources:
          cpu: "2"
          memory: 1Gi
          gpus: "1"
          memory_is_limit: true
        mounts:
          - volume: lab
            path: /lab
    volumes:
      - name: lab
        claim:
          name: lab
logs:
  output: "%x-%a.out"
  error: "%x-%a.err"
written_for: slurm
files:
  - path: run.cfg
    content: cmF0ZTogMC41Cg==
