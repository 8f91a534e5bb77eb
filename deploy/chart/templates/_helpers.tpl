{{/* A Service's name starts with a letter, and has no dot and at most 63 characters. The longest suffix is "-headless". */}}
{{- define "jobglot.name" -}}
{{- $name := ternary .Release.Name (print .Release.Name "-jobglot") (contains "jobglot" .Release.Name) -}}
{{- $name = ternary $name (print "jobglot-" .Release.Name) (regexMatch "^[a-z]" $name) -}}
{{- $name | replace "." "-" | trunc 54 | trimSuffix "-" -}}
{{- end }}

{{- define "jobglot.selector" -}}
app.kubernetes.io/name: jobglot
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "jobglot.labels" -}}
{{ include "jobglot.selector" . }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ .Chart.Name }}-{{ .Chart.Version | replace "+" "_" }}
{{- end }}

{{/* Takes the context and the name's suffix. It ends with the labels, so that more can follow. */}}
{{- define "jobglot.metadata" -}}
{{- $root := first . -}}
metadata:
  name: {{ include "jobglot.name" $root }}{{ last . }}
  namespace: {{ $root.Release.Namespace | quote }}
  labels:
    {{- include "jobglot.labels" $root | nindent 4 }}
{{- end }}

{{/* The same for an object of the whole cluster, which other namespaces' releases must not share. */}}
{{- define "jobglot.clusterMetadata" -}}
{{- $root := first . -}}
metadata:
  name: {{ include "jobglot.name" $root }}{{ last . }}-{{ $root.Release.Namespace }}
  labels:
    {{- include "jobglot.labels" $root | nindent 4 }}
{{- end }}

{{/* A NetworkPolicy for the pods, up to its types and rules. It takes the same. */}}
{{- define "jobglot.policy" -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "jobglot.metadata" . }}
spec:
  podSelector:
    matchLabels:
      {{- include "jobglot.selector" (first .) | nindent 6 }}
{{- end }}

{{- define "jobglot.callers" -}}
- podSelector: {}
- namespaceSelector:
    matchLabels:
      jobglot.io/client: "true"
{{- end }}
