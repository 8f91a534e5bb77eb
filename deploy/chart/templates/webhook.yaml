{{- $webhook := .Values.webhook }}
{{- if $webhook.enabled }}
{{- /* The API server would pass over a webhook that it cannot trust, and tell nobody. */}}
{{- if not (or $webhook.caBundle $webhook.annotations) }}
{{- fail "webhook.enabled needs webhook.caBundle, or webhook.annotations that have one injected" }}
{{- end -}}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
{{ include "jobglot.clusterMetadata" (list . "") }}
  {{- with $webhook.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
webhooks:
  - name: config.jobglot.io
    admissionReviewVersions: [v1]
    clientConfig:
      {{- with $webhook.caBundle }}
      caBundle: {{ quote . }}
      {{- end }}
      service:
        name: {{ include "jobglot.name" . }}-webhook
        namespace: {{ quote .Release.Namespace }}
        port: 443
        path: /validate
    rules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [configmaps]
        operations: [CREATE, UPDATE]
        scope: Namespaced
    objectSelector:
      matchLabels:
        jobglot.io/config: "true"
    failurePolicy: Ignore
    timeoutSeconds: 5
    sideEffects: None
---
apiVersion: v1
kind: Service
{{ include "jobglot.metadata" (list . "-webhook") }}
spec:
  selector:
    {{- include "jobglot.selector" . | nindent 4 }}
  ports:
    - {name: https, port: 443, targetPort: webhook}
---
{{ include "jobglot.policy" (list . "-webhook") }}
  policyTypes: [Ingress]
  ingress:
    - ports:
        - port: webhook
{{- end }}
