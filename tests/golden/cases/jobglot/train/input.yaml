name: train
queue: gpu
time_limit: 2h
interruptible: true
groups:
  - name: worker
    replicas: 2
    containers:
      - name: main
        image: example.com/train:1.4
        command: [python, train.py]
        env: [{name: EPOCHS, value: 3}]
        resources: {cpu: 4, memory: 16Gi, gpus: 1, gpu_models: [a100]}
    native_configs:
      kubernetes: {spec: {hostNetwork: true}}
native_configs:
  kubernetes: {spec: {ttlSecondsAfterFinished: 600}}
  slurm: {qos: high, exclusive: true}
