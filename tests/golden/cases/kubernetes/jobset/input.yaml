apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata:
  name: fit
  labels:
    kueue.x-k8s.io/queue-name: gpu
spec:
  successPolicy:
    operator: All
    targetReplicatedJobs: [workers]
  failurePolicy:
    maxRestarts: 2
  replicatedJobs:
    - name: store
      template:
        spec:
          backoffLimit: 0
          template:
            spec:
              containers:
                - name: store
                  image: example.com/store:1
                  command: [serve]
    - name: workers
      replicas: 2
      dependsOn:
        - {name: store, status: Ready}
      template:
        spec:
          parallelism: 2
          completions: 2
          backoffLimit: 0
          template:
            spec:
              restartPolicy: Never
              containers:
                - name: fit
                  image: example.com/fit:1
                  command: [fit, --store, fit-store-0-0.fit]
