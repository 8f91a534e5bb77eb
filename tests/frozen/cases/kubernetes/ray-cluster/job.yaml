name: tune
retries:
  limit: 0
  scope: RETRY_SCOPE_JOB
  count_lost_nodes: true
groups:
  - name: head
    containers:
      - name: head
        image: rayproject/ray:2.54.0
        command: [python, tune.py]
  - name: workers
    replicas: 2
    auxiliary: true
    containers:
      - name: worker
        image: rayproject/ray:2.54.0
        native_configs:
          kuberay:
            command: ["ulimit -c 0"]
written_for: kuberay
spellings: ["kubernetes:jobset"]
native_configs:
  ray:
    runtime_env:
      pip: [optuna]
