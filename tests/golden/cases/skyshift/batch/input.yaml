kind: Job
metadata:
  name: render
  namespace: studio
  labels:
    app: render
spec:
  image: example.com/render:2.1
  replicas: 3
  restart_policy: Never
  resources:
    cpus: 1.5
    memory: 2GB
    disk: 512
    A100: 2
  envs:
    SCENE: harbour at dusk
    FAST: y
  volumes:
    frames:
      host_dir: /srv/frames
      container_dir: /frames
      type: DirectoryOrCreate
  run: render --part $POD_RANK --cache /scratch --out /frames
  placement:
    filters:
      - name: near
        match_labels:
          region: west
  native_configs:
    kubernetes:
      spec:
        ttlSecondsAfterFinished: 600
    slurm:
      qos: high
    container:
      kubernetes:
        securityContext:
          runAsUser: 1000
