apiVersion: policy/v1
kind: PodDisruptionBudget
{{ include "jobglot.metadata" (list . "") }}
spec:
  selector:
    matchLabels:
      {{- include "jobglot.selector" . | nindent 6 }}
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
