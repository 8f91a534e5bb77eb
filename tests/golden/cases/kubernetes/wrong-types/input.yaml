apiVersion: batch/v1
kind: Job
metadata:
  name: typed
  labels: {version: 1.10}
spec:
  backoffLimit: "2"
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: busybox:1
          command: sleep 5
          workdir: /tmp
          env:
            - {name: AGENT, value: 007}
            - {name: COUNTRY, value: no}
