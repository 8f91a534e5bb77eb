name: train
groups:
  - replicas: 2
    containers:
      - image: nvcr.io/team/train:1
        command: [python, train.py]
        working_directory: /app
        env: [{name: MODE, value: fast}, {name: RANK, fact: rank}]
        resources: {gpus: 8}
        mounts: [{volume: data, path: /data, read_only: true}]
    volumes: [{name: data, claim: {name: datasets}}]
