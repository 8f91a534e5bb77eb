apiVersion: batch/v1
kind: Job
metadata: {name: ring}
spec:
  backoffLimit: 0
  completions: 3
  parallelism: 3
  completionMode: Indexed
  template:
    spec:
      subdomain: ring
      restartPolicy: Never
      containers:
        - name: main
          image: busybox
          command: [work]
          env:
            - {name: JOBGLOT_SIZE, value: "2"}
