apiVersion: batch/v1
kind: Job
metadata:
  name: hello
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: busybox:1.36
          command: [echo, "Hello, $(WHO)"]
          env:
            - {name: WHO, value: Slurm}
          resources:
            limits: {cpu: 500m, memory: 0.25Gi}
