kind: Job
metadata:
  name: web
  labels: {app: web}
  creation_timestamp: "2025-01-02T03:04:05"
  resource_version: 12
spec:
  replicas: "2"
  restartPolicy: Never
  resources: {cpus: 1, memory: "2", gpus: 0}
  ports: [8080]
  run: python3 -m http.server 8080
  placement: {filters: [], preferences: []}
status:
  conditions: []
---
kind: Service
metadata:
  name: web
spec:
  selector: {app: web}
  ports:
    - {port: 80, target_port: 8080}
