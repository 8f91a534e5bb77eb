name: mistakes
time_limt: 2h
deadline: 90
kind: servise
groups:
  - replicas: two
    image: busybox
    containers:
      - command: echo hi
        env: [{name: A, value: x, fact: rank}]
        resources: {cpu: many, memory: 16GB}
        mounts: [{volume: dta, path: /data}]
    volumes: [{name: data}]
