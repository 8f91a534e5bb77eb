name: finetune
queue: gpu-queue
groups:
- replicas: 2
  placement: {flavor: a100}
  containers:
  - image: pytorch/pytorch:2.5.1-cuda12.4-cudnn9-runtime
    command: [python, finetune.py]
    resources: {cpu: 32, memory: 256Gi, gpus: 8}
