kind: Job
metadata: {name: tpu}
spec:
  image: busybox
  run: app
  resources: {tpu-v3-8: 1}
