# TLS, and only for callers whose certificate is signed by ca.crt of the Secret jobglot-client-ca.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
components:
  - ../tls
patches:
  - path: deployment.yaml
