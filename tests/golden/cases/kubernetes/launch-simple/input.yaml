apiVersion: batch/v1
kind: Job
metadata: {name: fit}
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: example.com/fit:1.4
          args: [--epochs, "3"]
          env:
            - {name: GREETING, value: it's a fine day}
            - name: TOKEN
              valueFrom: {secretKeyRef: {name: hub, key: token}}
