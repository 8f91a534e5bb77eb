apiVersion: v1
kind: Namespace
metadata:
  name: jobglot
  labels:
    pod-security.kubernetes.io/enforce: restricted
    # Enforcing looks only at pods. This tells whoever applies a Deployment that would fail.
    pod-security.kubernetes.io/warn: restricted
