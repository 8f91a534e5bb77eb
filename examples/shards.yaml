apiVersion: batch/v1
kind: Job
metadata:
  name: shards
spec:
  completionMode: Indexed
  completions: 100
  parallelism: 10
  backoffLimitPerIndex: 0
  template:
    spec:
      restartPolicy: Never
      activeDeadlineSeconds: 1800
      nodeSelector: {disk: ssd}
      containers:
        - name: main
          image: example.com/indexer:2
          workingDir: /app
          args: [--shard, $(JOB_COMPLETION_INDEX)]
          env:
            - name: API_TOKEN
              valueFrom:
                secretKeyRef: {name: indexer, key: token}
          resources:
            limits: {cpu: "2", memory: 3G}
