{{- /* The chart's folder monitoring is a link to the component. helm package copies its files. */}}
{{- if .Values.monitoring.enabled -}}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
{{ include "jobglot.metadata" (list . "") }}
    {{- with .Values.monitoring.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      {{- include "jobglot.selector" . | nindent 6 }}
  endpoints:
    - {port: metrics, interval: 30s}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
{{ include "jobglot.metadata" (list . "") }}
    {{- with .Values.monitoring.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  {{- $alerts := .Files.Get "monitoring/alerts.yaml" | required "the link monitoring is broken" }}
  {{- (fromYaml $alerts).spec | toYaml | nindent 2 }}
---
apiVersion: v1
kind: ConfigMap
{{ include "jobglot.metadata" (list . "-dashboard") }}
    grafana_dashboard: "1"
data:
  jobglot.json: {{ .Files.Get "monitoring/dashboard.json" | quote }}
{{- end }}
