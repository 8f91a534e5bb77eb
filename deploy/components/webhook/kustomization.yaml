# Checks teams' ConfigMaps as they are applied. It needs the TLS Secret jobglot-webhook-tls.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - webhook.yaml
  - service.yaml
  - network-policy.yaml
patches:
  - path: deployment.yaml
