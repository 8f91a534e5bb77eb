name: train
namespace: vision
queue: gpu
groups:
- replicas: 1
  containers:
  - image: rayproject/ray:2.40.0
    command: [python, train.py]
    resources: {cpu: 12, memory: 16Gi}
