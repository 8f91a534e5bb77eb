# A Kubernetes cluster with Kueue, A100 and L4 nodes, and a pool of spot nodes.
profiles:
  - name: gpu-cluster
    default_image: ubuntu:24.04
    cluster_files: [gpu-cluster-kueue.yaml]
    queues: {gpu: gpu-queue}
    gpu_models:
      a100: {node_labels: {nvidia.com/gpu.product: NVIDIA-A100-SXM4-80GB}}
      l4: {node_labels: {nvidia.com/gpu.product: NVIDIA-L4}}
    paths: {/scratch: scratch}
    modules:
      - {load: [pytorch], image: "pytorch/pytorch:2.5.1-cuda12.4-cudnn9-runtime"}
    node: {cpu: 62, memory: 500Gi, gpus: 8}
    kubernetes:
      default-labels: {example.com/cluster: gpu-cluster}
      default-annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: "false"}
      default-env-vars: {NCCL_SOCKET_IFNAME: eth0}
      default-env-from-configmaps: [proxy-settings]
      default-cpus: 1
      default-memory: 2Gi
      default-node-selector: {example.com/capacity: reserved}
      default-tolerations:
        - {key: example.com/batch, operator: Exists, effect: NoSchedule}
      resource-tolerations:
        nvidia.com/gpu:
          - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      interruptible-node-selector: {example.com/capacity: spot}
      interruptible-tolerations:
        - {key: example.com/spot, value: "true", effect: NoSchedule}
      default-pod-security-context:
        seccompProfile: {type: RuntimeDefault}
      co-pilot:
        name: data-
        image: rclone/rclone:1.68
        download-command: [rclone, copyto, "{uri}", "{path}"]
        upload-command: [rclone, copyto, "{path}", "{uri}"]
        env-from-secrets: [rclone]   # RCLONE_CONFIG_* variables, in each namespace
        default-input-path: /inputs
        default-output-path: /outputs
        memory: 512Mi
        storage: 100Gi
        start-timeout: 30m
        timeout: 30m
