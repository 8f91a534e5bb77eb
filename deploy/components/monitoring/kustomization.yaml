# Scraping and alerts for the Prometheus operator, and a dashboard for Grafana's sidecar.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - service-monitor.yaml
  - alerts.yaml
configMapGenerator:
  - name: jobglot-dashboard
    namespace: jobglot
    files: [jobglot.json=dashboard.json]
    options:
      disableNameSuffixHash: true
      labels:
        app.kubernetes.io/name: jobglot
        grafana_dashboard: "1"
