apiVersion: batch/v1
kind: Job
metadata: {name: paused}
spec:
  parallelism: 0
  template:
    spec:
      restartPolicy: Never
      containers: [{name: main, image: busybox, command: [app]}]
