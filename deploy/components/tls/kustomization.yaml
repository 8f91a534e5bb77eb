# Serves gRPC over TLS. It needs the TLS Secret jobglot-tls.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - path: deployment.yaml
