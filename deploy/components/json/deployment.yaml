apiVersion: apps/v1
kind: Deployment
metadata:
  name: jobglot
  namespace: jobglot
spec:
  template:
    spec:
      containers:
        - name: jobglotd
          env:
            - name: JOBGLOTD_HTTP_LISTEN
              value: 0.0.0.0:8080
          ports:
            - name: http
              containerPort: 8080
