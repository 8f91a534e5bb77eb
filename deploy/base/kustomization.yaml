# Jobglot in plain text, with no access to the API server. See docs/service/deployment.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: jobglot
labels:
  - pairs:
      app.kubernetes.io/name: jobglot
resources:
  - namespace.yaml
  - service-account.yaml
  - deployment.yaml
  - services.yaml
  - autoscaler.yaml
  - disruption-budget.yaml
  - network-policy.yaml
configMapGenerator:
  - name: jobglot-config
    files: [profiles.yaml]
    options:
      # The daemon reloads it, so a change should not roll the pods.
      disableNameSuffixHash: true
