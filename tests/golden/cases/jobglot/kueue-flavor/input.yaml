name: train
namespace: vision
queue: gpu
groups:
- placement: {flavor: spot}
  containers:
  - image: rayproject/ray:2.40.0
    command: [python, train.py]
    resources: {cpu: 12, memory: 16Gi}
