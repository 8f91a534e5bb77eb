name: fit
retries:
  limit: 1
  count_lost_nodes: false
groups:
  - name: driver
    containers:
      - command: [drive]
        env:
          - name: PEERS
            fact: FACT_ALL_HOSTS
  - name: store
    replicas: 2
    tasks_per_replica: 1
    auxiliary: true
    containers:
      - command: [serve]
