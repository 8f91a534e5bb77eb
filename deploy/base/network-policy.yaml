# Policies add up, so each component brings its own. A node can always probe its pods.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: jobglot
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: jobglot
  policyTypes: [Ingress, Egress]
  ingress:
    - ports:
        - port: grpc
      from:
        - podSelector: {}
        - namespaceSelector:
            matchLabels:
              jobglot.io/client: "true"
    - ports:
        - port: metrics
      from:
        - namespaceSelector:
            matchLabels:
              jobglot.io/metrics: "true"
  egress:
    # To any address, since a node's own DNS cache is no pod.
    - ports:
        - port: 53
          protocol: UDP
        - port: 53
          protocol: TCP
    - to:
        - namespaceSelector: {}
          podSelector:
            matchLabels:
              jobglot.io/plugin: "true"
