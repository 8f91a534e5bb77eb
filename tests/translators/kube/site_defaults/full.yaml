# Every key of the section, in the forms that Flyte's own configuration uses.
profiles:
  - name: full
    gpu_models:
      a100: {node_labels: {example.com/gpu: A100}}
      h100: {node_labels: {example.com/gpu: H100, example.com/link: fast}}
      t4: {type: tesla-t4}
    kubernetes:
      inject-finalizer: true
      finalizer-name: example.com/audit
      default-annotations: [{note: one}, {other: two}]
      default-labels: [{site: east}]
      default-env-vars: [{ATTEMPTS: 20}, {ENDPOINT: "http://store:9000"}]
      default-env-from-secrets: [shared]
      default-env-from-configmaps: [proxy]
      default-cpus: 0.5
      default-memory: 200Mi
      default-tolerations: [{Key: batch, Operator: Equal, Value: true, Effect: NoSchedule}]
      default-node-selector: [{pool: steady}]
      default-affinity:
        NodeAffinity:
          requiredduringschedulingignoredduringexecution:
            nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [a]}]}]
      scheduler-name: packer
      interruptible-tolerations: [{key: spot, operator: Exists}]
      interruptible-node-selector: [{cheap: "true"}]
      interruptible-node-selector-requirement: {key: life, operator: In, values: [short]}
      non-interruptible-node-selector-requirement: {key: life, operator: DoesNotExist}
      resource-tolerations:
        amd.com/gpu: {key: gpu, value: dedicated, operator: Equal, effect: NoSchedule}
      add-tolerations-for-extended-resources: [example.com/fpga]
      default-pod-security-context: {runAsUser: 1000}
      default-security-context: {allowPrivilegeEscalation: false}
      default-pod-dns-config: {options: [{name: ndots, value: 1}]}
      enable-host-networking-pod: true
      gpu-resource-name: amd.com/gpu
      gpu-device-node-label: example.com/device
      co-pilot:
        name: mover-
        image: example.com/mover:1
        default-input-path: /data/in
        default-output-path: /data/out
        input-vol-name: in
        output-vol-name: out
        start-timeout: 1m40s
        timeout: 10m
        cpu: 100m
        memory: 64Mi
        storage: 1Gi
        env-from-secrets: [mover]
        download-command: [get, "--from={uri}", "{path}"]
        upload-command: [put, "{path}", "{uri}"]
