name: fit
retries:
  limit: 1
  count_lost_nodes: false
  in_place: true
groups:
  - replicas: 2
    tasks_per_replica: 1
    containers:
      - image: example.com/app:1
        command: [train]
        env:
          - name: RANK
            fact: FACT_RANK
