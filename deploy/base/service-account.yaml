apiVersion: v1
kind: ServiceAccount
metadata:
  name: jobglot
  # Stated here, or kustomize would not move the subject of a binding along with it.
  namespace: jobglot
automountServiceAccountToken: false
