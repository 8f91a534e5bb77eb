apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: jobglot
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: jobglot
  maxUnavailable: 1
  # A pod that serves nobody should not hold up the drain of a node.
  unhealthyPodEvictionPolicy: AlwaysAllow
