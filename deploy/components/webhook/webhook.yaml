# Refuses a ConfigMap of configuration that Jobglot could not serve. See docs/service/discovery.md.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: jobglot
  labels:
    app.kubernetes.io/name: jobglot
webhooks:
  - name: config.jobglot.io
    admissionReviewVersions: [v1]
    clientConfig:
      # Add a caBundle, or have one injected, that vouches for jobglot-webhook.jobglot.svc.
      service:
        name: jobglot-webhook
        namespace: jobglot
        port: 443
        path: /validate
    rules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [configmaps]
        operations: [CREATE, UPDATE]
        scope: Namespaced
    objectSelector:
      matchLabels:
        jobglot.io/config: "true"
    # An outage blocks nobody. The daemon itself leaves out what is bad.
    failurePolicy: Ignore
    timeoutSeconds: 5
    sideEffects: None
