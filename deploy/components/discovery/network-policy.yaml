apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: jobglot-discovery
  namespace: jobglot
  labels:
    app.kubernetes.io/name: jobglot
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: jobglot
  policyTypes: [Egress]
  egress:
    # No selector can name the API server. These are its usual ports.
    - ports:
        - port: 443
        - port: 6443
