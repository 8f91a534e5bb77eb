apiVersion: apps/v1
kind: Deployment
metadata:
  name: jobglot
  namespace: jobglot
spec:
  template:
    spec:
      automountServiceAccountToken: true
      containers:
        - name: jobglotd
          env:
            - name: JOBGLOTD_WATCH_CONFIG_MAPS
              value: "true"
            - name: JOBGLOTD_WATCH_QUEUES
              value: "true"
