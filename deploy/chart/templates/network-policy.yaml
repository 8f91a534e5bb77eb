{{ include "jobglot.policy" (list . "") }}
  policyTypes: [Ingress, Egress]
  ingress:
    - ports:
        - port: grpc
      from:
        {{- include "jobglot.callers" . | nindent 8 }}
    - ports:
        - port: metrics
      from:
        - namespaceSelector:
            matchLabels:
              jobglot.io/metrics: "true"
  egress:
    - ports:
        - {port: 53, protocol: UDP}
        - {port: 53, protocol: TCP}
    - to:
        - namespaceSelector: {}
          podSelector:
            matchLabels:
              jobglot.io/plugin: "true"
{{- if .Values.json.enabled }}
---
{{ include "jobglot.policy" (list . "-json") }}
  policyTypes: [Ingress]
  ingress:
    - ports:
        - port: http
      from:
        {{- include "jobglot.callers" . | nindent 8 }}
{{- end }}
