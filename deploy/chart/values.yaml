# The defaults give the objects of ../base, whose comments have the reasons. See docs/service/deployment.md.

image:
  # Where you pushed the image that the Dockerfile builds.
  repository: jobglot
  # Empty means the chart's appVersion.
  tag: ""
  # A digest, as sha256:..., replaces the tag.
  digest: ""
  # The names of Secrets.
  pullSecrets: []

# The autoscaler's bounds. If they are equal, there is no autoscaler.
replicas:
  min: 2
  max: 10

# The daemon runs a thread for each CPU of the limit, and needs 1Gi plus 512Mi for each thread.
resources:
  requests:
    cpu: 250m
    memory: 128Mi
  limits:
    cpu: "2"
    memory: 2Gi

# The operator's profiles, backends and queues. It is text, so that Helm changes no value in it and
# a diagnostic's line is yours. Write it here, or give --set-file config=profiles.yaml.
config: |
  profiles: []

tls:
  # A TLS Secret for the names that clients call. With it, the gRPC and JSON ports take only TLS.
  secretName: ""
  # A Secret with an authority as ca.crt. With it, clients need a certificate from that authority.
  clientCaSecretName: ""

# Serves JSON over HTTP, on port 8080.
json:
  enabled: false

# Serves teams' ConfigMaps and Kueue's queues. The pods get a token that can list and watch them.
discovery:
  enabled: false
  # The NetworkPolicy lets the pods call these.
  apiServerPorts: [443, 6443]

# Refuses a team's ConfigMap that could not be served.
webhook:
  enabled: false
  # A TLS Secret for the webhook's Service: jobglot-webhook.NAMESPACE.svc in a release named jobglot.
  secretName: ""
  # The authority that signed it, in base64.
  caBundle: ""
  # Or have the authority injected, as with cert-manager.io/inject-ca-from.
  annotations: {}

# A ServiceMonitor and alerts for the Prometheus operator, and a dashboard for Grafana's sidecar.
monitoring:
  enabled: false
  # Labels by which your Prometheus selects ServiceMonitors and rules.
  labels: {}

# More of the daemon's flags, such as --log-level=debug, and more variables, as a container has them.
extraArgs: []
extraEnv: []

podAnnotations: {}
nodeSelector: {}
tolerations: []
