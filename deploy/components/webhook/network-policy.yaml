apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: jobglot-webhook
  namespace: jobglot
  labels:
    app.kubernetes.io/name: jobglot
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: jobglot
  policyTypes: [Ingress]
  ingress:
    # From anywhere, since no selector can name the API server.
    - ports:
        - port: webhook
