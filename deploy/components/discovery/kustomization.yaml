# Serves teams' ConfigMaps and Kueue's queues. See docs/service/discovery.md.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - rbac.yaml
  - network-policy.yaml
patches:
  - path: deployment.yaml
