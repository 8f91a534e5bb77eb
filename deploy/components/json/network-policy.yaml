apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: jobglot-json
  namespace: jobglot
  labels:
    app.kubernetes.io/name: jobglot
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: jobglot
  policyTypes: [Ingress]
  ingress:
    # From those who may call the gRPC port.
    - ports:
        - port: http
      from:
        - podSelector: {}
        - namespaceSelector:
            matchLabels:
              jobglot.io/client: "true"
