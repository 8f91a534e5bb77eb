# What stands below spec is a rule file for any Prometheus. See docs/service/deployment.md.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: jobglot
  namespace: jobglot
  labels:
    app.kubernetes.io/name: jobglot
spec:
  groups:
    - name: jobglot
      rules:
        - alert: JobglotDown
          expr: sum by (namespace) (up{job="jobglot"}) == 0 or absent(up{job="jobglot"})
          for: 5m
          labels:
            severity: critical
          annotations:
            summary: No replica answers Prometheus. Look at the pods, then at the NetworkPolicy.
        - alert: JobglotOneReplicaLeft
          expr: sum by (namespace) (up{job="jobglot"}) == 1
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: Only one replica is up. Look at the events of the other pods.
        # A refused job is the caller's fault, and a plugin's failure has its own alert.
        - alert: JobglotInternalErrors
          expr: |
            sum by (namespace) (rate(jobglot_calls_total{status="INTERNAL"}[5m]))
              / sum by (namespace) (rate(jobglot_calls_total[5m])) > 0.01
          for: 10m
          labels:
            severity: critical
          annotations:
            summary: "{{ $value | humanizePercentage }} of calls fail through a fault of the daemon. Look at its log."
        - alert: JobglotOverloaded
          expr: |
            sum by (namespace) (rate(jobglot_calls_total{status="RESOURCE_EXHAUSTED"}[5m]))
              / sum by (namespace) (rate(jobglot_calls_total[5m])) > 0.01
          for: 10m
          labels:
            severity: warning
          annotations:
            summary: "{{ $value | humanizePercentage }} of calls are turned away. Add replicas, or use the headless Service."
        # A batch takes as long as it is large.
        - alert: JobglotSlow
          expr: |
            histogram_quantile(0.99, sum by (namespace, le) (
              rate(jobglot_call_duration_seconds_bucket{method!="BatchTranslate"}[5m]))) > 0.5
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: One call in a hundred takes over 0.5 s. Look for a slow plugin or a throttled CPU.
        - alert: JobglotConfigNotCurrent
          expr: max by (namespace, source, state) (jobglot_config_source{kind="file", state!="current"})
          for: 10m
          labels:
            severity: warning
          annotations:
            summary: "{{ $labels.source }} has the state {{ $labels.state }}. Run jobglot config status."
        # The operator cannot mend these, so they should wake nobody.
        - alert: JobglotDiscoveredConfigNotCurrent
          expr: max by (namespace, source, state) (jobglot_config_source{kind!="file", state!="current"})
          for: 10m
          labels:
            severity: info
          annotations:
            summary: "{{ $labels.source }} has the state {{ $labels.state }}. Tell its owner."
        - alert: JobglotReplicasDisagree
          expr: count by (namespace) (count by (namespace, revision) (jobglot_config_info)) > 1
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: Replicas serve different configuration, so answers differ. Mend the stale sources.
        - alert: JobglotWatchDisconnected
          expr: max by (namespace, resource) (jobglot_config_watch{state="disconnected"})
          for: 10m
          labels:
            severity: warning
          annotations:
            summary: Changes to {{ $labels.resource }} do not arrive. Look at RBAC and the NetworkPolicy.
        - alert: JobglotPluginDown
          expr: min by (namespace, backend) (jobglot_plugin_up) == 0
          for: 10m
          labels:
            severity: warning
          annotations:
            summary: The plugin {{ $labels.backend }} fails its health check. Run jobglot backends.
        - alert: JobglotCertificateExpiring
          expr: min by (namespace, use) (jobglot_certificate_expiry_timestamp_seconds) - time() < 7 * 86400
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: The {{ $labels.use }} certificate has less than a week left. Renew its Secret.
