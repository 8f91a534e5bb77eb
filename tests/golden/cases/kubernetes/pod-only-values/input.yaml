apiVersion: batch/v1
kind: Job
metadata: {name: shard}
spec:
  backoffLimit: 0
  completions: 2
  completionMode: Indexed
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: busybox
          command: [sh, -c, 'work "${HOSTNAME##*-}"']
          resources: {limits: {memory: 200Mi}}
          env:
            - {name: MODE, value: fast}
            - {name: MEMORY, valueFrom: {resourceFieldRef: {resource: limits.memory}}}
