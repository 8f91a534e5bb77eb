{{- if .Values.discovery.enabled -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "jobglot.clusterMetadata" (list . "-discovery") }}
rules:
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [list, watch]
  - apiGroups: [kueue.x-k8s.io]
    resources: [clusterqueues, cohorts, localqueues, resourceflavors]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
{{ include "jobglot.clusterMetadata" (list . "-discovery") }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ include "jobglot.name" . }}-discovery-{{ .Release.Namespace }}
subjects:
  - kind: ServiceAccount
    name: {{ include "jobglot.name" . }}
    namespace: {{ quote .Release.Namespace }}
---
{{ include "jobglot.policy" (list . "-discovery") }}
  policyTypes: [Egress]
  egress:
    - ports:
        {{- range .Values.discovery.apiServerPorts }}
        - port: {{ int . }}
        {{- end }}
{{- end }}
