profiles:
  - name: site
    default_image: ubuntu:24.04
    gpu_models:
      a100: {node_labels: {nvidia.com/gpu.product: NVIDIA-A100-SXM4-80GB}}
    kubernetes:
      default-env-vars:
        - ENDPOINT: http://store:9000
      resource-tolerations:
        nvidia.com/gpu: {key: gpu, value: dedicated, operator: Equal, effect: NoSchedule}
