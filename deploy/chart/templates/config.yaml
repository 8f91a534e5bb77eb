apiVersion: v1
kind: ConfigMap
{{ include "jobglot.metadata" (list . "-config") }}
data:
  profiles.yaml: {{ quote .Values.config }}
