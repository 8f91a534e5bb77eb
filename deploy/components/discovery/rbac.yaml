apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: jobglot-discovery
  labels:
    app.kubernetes.io/name: jobglot
rules:
  # The daemon asks only for the labelled ones, but RBAC cannot say so.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [list, watch]
  # A ClusterQueue chooses the namespaces that it admits by their labels.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [list, watch]
  - apiGroups: [kueue.x-k8s.io]
    resources: [clusterqueues, cohorts, localqueues, resourceflavors]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: jobglot-discovery
  labels:
    app.kubernetes.io/name: jobglot
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: jobglot-discovery
subjects:
  - kind: ServiceAccount
    name: jobglot
    namespace: jobglot
