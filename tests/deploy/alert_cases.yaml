# For `promtool test rules`. Each alert is quiet at first, then fires for the namespace "bad" alone.
rule_files: [rules.yaml]
tests:
  - interval: 1m
    input_series:
      - series: up{job="jobglot", namespace="bad", pod="a"}
        values: 0x30
      - series: up{job="jobglot", namespace="bad", pod="b"}
        values: 0x30
      - series: up{job="jobglot", namespace="good", pod="a"}
        values: 0x30
      - series: up{job="jobglot", namespace="good", pod="b"}
        values: 1x30
    alert_rule_test:
      - {alertname: JobglotDown, eval_time: 4m}
      - alertname: JobglotDown
        eval_time: 6m
        exp_alerts:
          - exp_labels: {namespace: bad, severity: critical}
            exp_annotations:
              summary: No replica answers Prometheus. Look at the pods, then at the NetworkPolicy.

  - interval: 1m
    input_series:
      - series: up{job="other", namespace="good"}
        values: 1x30
    alert_rule_test:
      - {alertname: JobglotDown, eval_time: 4m}
      - alertname: JobglotDown
        eval_time: 6m
        exp_alerts:
          - exp_labels: {job: jobglot, severity: critical}
            exp_annotations:
              summary: No replica answers Prometheus. Look at the pods, then at the NetworkPolicy.

  - interval: 1m
    input_series:
      - series: up{job="jobglot", namespace="bad", pod="a"}
        values: 0x30
      - series: up{job="jobglot", namespace="bad", pod="b"}
        values: 1x30
      - series: up{job="jobglot", namespace="good", pod="a"}
        values: 1x30
      - series: up{job="jobglot", namespace="good", pod="b"}
        values: 1x30
    alert_rule_test:
      - {alertname: JobglotOneReplicaLeft, eval_time: 14m}
      - alertname: JobglotOneReplicaLeft
        eval_time: 16m
        exp_alerts:
          - exp_labels: {namespace: bad, severity: warning}
            exp_annotations:
              summary: Only one replica is up. Look at the events of the other pods.

  - interval: 1m
    input_series:
      - series: jobglot_calls_total{namespace="bad", status="INTERNAL"}
        values: 0+5x30
      - series: jobglot_calls_total{namespace="bad", status="OK"}
        values: 0+95x30
      - series: jobglot_calls_total{namespace="good", status="INTERNAL"}
        values: 0+1x30
      - series: jobglot_calls_total{namespace="good", status="INVALID_ARGUMENT"}
        values: 0+500x30
    alert_rule_test:
      - {alertname: JobglotInternalErrors, eval_time: 9m}
      - alertname: JobglotInternalErrors
        eval_time: 12m
        exp_alerts:
          - exp_labels: {namespace: bad, severity: critical}
            exp_annotations:
              summary: 5% of calls fail through a fault of the daemon. Look at its log.

  - interval: 1m
    input_series:
      - series: jobglot_calls_total{namespace="bad", status="RESOURCE_EXHAUSTED"}
        values: 0+5x30
      - series: jobglot_calls_total{namespace="bad", status="OK"}
        values: 0+95x30
      - series: jobglot_calls_total{namespace="good", status="RESOURCE_EXHAUSTED"}
        values: 0+1x30
      - series: jobglot_calls_total{namespace="good", status="INVALID_ARGUMENT"}
        values: 0+500x30
    alert_rule_test:
      - {alertname: JobglotOverloaded, eval_time: 9m}
      - alertname: JobglotOverloaded
        eval_time: 12m
        exp_alerts:
          - exp_labels: {namespace: bad, severity: warning}
            exp_annotations:
              summary: 5% of calls are turned away. Add replicas, or use the headless Service.

  - interval: 1m
    input_series:
      - series: jobglot_call_duration_seconds_bucket{namespace="bad", method="Translate", le="0.5"}
        values: 0+95x30
      - series: jobglot_call_duration_seconds_bucket{namespace="bad", method="Translate", le="2.5"}
        values: 0+100x30
      - series: jobglot_call_duration_seconds_bucket{namespace="bad", method="Translate", le="+Inf"}
        values: 0+100x30
      - series: jobglot_call_duration_seconds_bucket{namespace="good", method="Translate", le="0.5"}
        values: 0+995x30
      - series: jobglot_call_duration_seconds_bucket{namespace="good", method="Translate", le="2.5"}
        values: 0+1000x30
      - series: jobglot_call_duration_seconds_bucket{namespace="good", method="Translate", le="+Inf"}
        values: 0+1000x30
      - series: jobglot_call_duration_seconds_bucket{namespace="good", method="BatchTranslate", le="0.5"}
        values: 0+0x30
      - series: jobglot_call_duration_seconds_bucket{namespace="good", method="BatchTranslate", le="2.5"}
        values: 0+100x30
      - series: jobglot_call_duration_seconds_bucket{namespace="good", method="BatchTranslate", le="+Inf"}
        values: 0+100x30
    alert_rule_test:
      - {alertname: JobglotSlow, eval_time: 14m}
      - alertname: JobglotSlow
        eval_time: 17m
        exp_alerts:
          - exp_labels: {namespace: bad, severity: warning}
            exp_annotations:
              summary: One call in a hundred takes over 0.5 s. Look for a slow plugin or a throttled CPU.

  - interval: 1m
    input_series:
      - series: jobglot_config_source{namespace="bad", pod="a", kind="file", source="a.yaml", state="stale"}
        values: 1x30
      - series: jobglot_config_source{namespace="bad", pod="b", kind="file", source="a.yaml", state="stale"}
        values: 1x30
      - series: jobglot_config_source{namespace="bad", kind="config_map", source="team/site", state="rejected"}
        values: 1x30
      - series: jobglot_config_source{namespace="good", kind="file", source="a.yaml", state="current"}
        values: 1x30
      - series: jobglot_config_source{namespace="good", kind="config_map", source="team/site", state="current"}
        values: 1x30
    alert_rule_test:
      - {alertname: JobglotConfigNotCurrent, eval_time: 9m}
      - alertname: JobglotConfigNotCurrent
        eval_time: 11m
        exp_alerts:
          - exp_labels: {namespace: bad, source: a.yaml, state: stale, severity: warning}
            exp_annotations:
              summary: a.yaml has the state stale. Run jobglot config status.

  - interval: 1m
    input_series:
      - series: jobglot_config_source{namespace="bad", pod="a", kind="file", source="a.yaml", state="stale"}
        values: 1x30
      - series: jobglot_config_source{namespace="bad", pod="b", kind="file", source="a.yaml", state="stale"}
        values: 1x30
      - series: jobglot_config_source{namespace="bad", kind="config_map", source="team/site", state="rejected"}
        values: 1x30
      - series: jobglot_config_source{namespace="good", kind="file", source="a.yaml", state="current"}
        values: 1x30
      - series: jobglot_config_source{namespace="good", kind="config_map", source="team/site", state="current"}
        values: 1x30
    alert_rule_test:
      - {alertname: JobglotDiscoveredConfigNotCurrent, eval_time: 9m}
      - alertname: JobglotDiscoveredConfigNotCurrent
        eval_time: 11m
        exp_alerts:
          - exp_labels: {namespace: bad, source: team/site, state: rejected, severity: info}
            exp_annotations:
              summary: team/site has the state rejected. Tell its owner.

  - interval: 1m
    input_series:
      - series: jobglot_config_info{namespace="bad", pod="a", revision="1"}
        values: 1x30
      - series: jobglot_config_info{namespace="bad", pod="b", revision="2"}
        values: 1x30
      - series: jobglot_config_info{namespace="good", pod="a", revision="3"}
        values: 1x30
      - series: jobglot_config_info{namespace="good", pod="b", revision="3"}
        values: 1x30
    alert_rule_test:
      - {alertname: JobglotReplicasDisagree, eval_time: 14m}
      - alertname: JobglotReplicasDisagree
        eval_time: 16m
        exp_alerts:
          - exp_labels: {namespace: bad, severity: warning}
            exp_annotations:
              summary: Replicas serve different configuration, so answers differ. Mend the stale sources.

  - interval: 1m
    input_series:
      - series: jobglot_config_watch{namespace="bad", resource="configmaps", state="disconnected"}
        values: 1x30
      - series: jobglot_config_watch{namespace="good", resource="configmaps", state="synced"}
        values: 1x30
      - series: jobglot_config_watch{namespace="good", resource="cohorts.kueue.x-k8s.io", state="not_installed"}
        values: 1x30
    alert_rule_test:
      - {alertname: JobglotWatchDisconnected, eval_time: 9m}
      - alertname: JobglotWatchDisconnected
        eval_time: 11m
        exp_alerts:
          - exp_labels: {namespace: bad, resource: configmaps, severity: warning}
            exp_annotations:
              summary: Changes to configmaps do not arrive. Look at RBAC and the NetworkPolicy.

  - interval: 1m
    input_series:
      - series: jobglot_plugin_up{namespace="bad", pod="a", backend="lab"}
        values: 0x30
      - series: jobglot_plugin_up{namespace="bad", pod="b", backend="lab"}
        values: 1x30
      - series: jobglot_plugin_up{namespace="good", pod="a", backend="lab"}
        values: 1x30
    alert_rule_test:
      - {alertname: JobglotPluginDown, eval_time: 9m}
      - alertname: JobglotPluginDown
        eval_time: 11m
        exp_alerts:
          - exp_labels: {namespace: bad, backend: lab, severity: warning}
            exp_annotations:
              summary: The plugin lab fails its health check. Run jobglot backends.

  # The clock starts at 0, and a week is 604800 s.
  - interval: 1m
    input_series:
      - series: jobglot_certificate_expiry_timestamp_seconds{namespace="bad", use="webhook"}
        values: 604800x30
      - series: jobglot_certificate_expiry_timestamp_seconds{namespace="good", use="grpc"}
        values: 700000x30
    alert_rule_test:
      - {alertname: JobglotCertificateExpiring, eval_time: 14m}
      - alertname: JobglotCertificateExpiring
        eval_time: 17m
        exp_alerts:
          - exp_labels: {namespace: bad, use: webhook, severity: warning}
            exp_annotations:
              summary: The webhook certificate has less than a week left. Renew its Secret.
