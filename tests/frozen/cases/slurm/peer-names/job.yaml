name: train
retries:
  limit: 0
  count_lost_nodes: true
groups:
  - replicas: 2
    tasks_per_replica: 1
    containers:
      - name: main
        image: example.com/train:1
        command: [train, --log-to, $(COLLECTOR)]
        wrapper: |
          # jobglot: begin peer_host
          # The host of the replica with this rank, in place of the DNS name of its pod.
          peer_host() { echo "$JOBGLOT_HOSTS" | cut -d, -f"$(($1 + 1))"; }
          # jobglot: end peer_host 542886f1
          export MASTER_ADDR="$(peer_host 0)"
          export PEERS=tcp://"$(peer_host 0)":1,tcp://"$(peer_host 1)":2
          exec "$@"
        expand_references: true
        env:
          - name: MASTER_ADDR
            value: train-0.train
          - name: PEERS
            value: tcp://train-0.train.ml.svc.cluster.local:1,tcp://train-1.train:2
          - name: COLLECTOR
            value: train-0.train
written_for: kubernetes
