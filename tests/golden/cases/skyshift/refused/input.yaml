kind: Job
metadata:
  name: My_Job
spec:
  image: two words
  replicas: 0
  restart_policy: never
  resources:
    cpus: 500m
    memory: 2 GB
    disk: -1
  envs:
    EPOCHS: 3
  ports: [70000]
  volumes:
    data: {host_dir: /data}
  placement:
    preferences:
      - {name: cheap, weight: 101}
      - name: cheap
        match_expressions: [{key: tier, operator: Exists}]
