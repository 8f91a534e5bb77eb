apiVersion: v1
kind: ServiceAccount
{{ include "jobglot.metadata" (list . "") }}
automountServiceAccountToken: false
