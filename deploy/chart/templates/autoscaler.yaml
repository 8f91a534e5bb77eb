{{- $min := int .Values.replicas.min }}
{{- $max := int .Values.replicas.max }}
{{- if gt $min $max }}
{{- fail "replicas.min is above replicas.max" }}
{{- else if lt $min $max -}}
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
{{ include "jobglot.metadata" (list . "") }}
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: {{ include "jobglot.name" . }}
  minReplicas: {{ $min }}
  maxReplicas: {{ $max }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 80}
  behavior:
    scaleUp:
      policies:
        - {type: Percent, value: 100, periodSeconds: 300}
    scaleDown:
      policies:
        - {type: Pods, value: 1, periodSeconds: 60}
{{- end }}
