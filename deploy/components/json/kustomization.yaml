# Serves JSON over HTTP, on port 8080 of the Service jobglot.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - network-policy.yaml
patches:
  - path: deployment.yaml
  - path: service.yaml
