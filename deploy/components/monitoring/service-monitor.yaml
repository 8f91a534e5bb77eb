apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: jobglot
  namespace: jobglot
  labels:
    app.kubernetes.io/name: jobglot
spec:
  # Gives job="jobglot", which the alerts and the dashboard select.
  jobLabel: app.kubernetes.io/name
  # Only the headless Service has this port, so each pod is scraped once.
  selector:
    matchLabels:
      app.kubernetes.io/name: jobglot
  endpoints:
    - port: metrics
      interval: 30s
