apiVersion: batch/v1
kind: Job
metadata:
  name: shards
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  backoffLimitPerIndex: 0
  ttlSecondsAfterFinished: 600
  template:
    spec:
      restartPolicy: Never
      hostNetwork: true
      containers:
        - name: count
          image: example.com/count:1
          command: [count, --in, $(DIR)/words]
          workingDir: /srv
          env:
            - {name: DIR, value: /data}
          resources:
            limits: {cpu: 500m, memory: 3G}
          securityContext: {runAsUser: 1000}
