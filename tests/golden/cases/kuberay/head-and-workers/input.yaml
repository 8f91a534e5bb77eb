apiVersion: ray.io/v1
kind: RayJob
metadata:
  generateName: tune-
  labels: {kueue.x-k8s.io/queue-name: gpu}
spec:
  entrypoint: python /code/tune.py --trials 8
  entrypointNumCpus: 0.5
  runtimeEnvYAML: |
    pip: [optuna==4.1]
    env_vars: {STUDY: "007"}
  shutdownAfterJobFinishes: true
  rayClusterSpec:
    rayVersion: 2.54.0
    headGroupSpec:
      rayStartParams: {num-cpus: "0", dashboard-host: 0.0.0.0}
      template:
        spec:
          containers:
            - name: ray-head
              image: rayproject/ray:2.54.0
              volumeMounts: [{name: code, mountPath: /code}, {name: ray-logs, mountPath: /tmp/ray}]
          volumes: [{name: code, configMap: {name: code}}]
    workerGroupSpecs:
      - groupName: gpu
        replicas: 2
        minReplicas: 1
        maxReplicas: 4
        numOfHosts: 2
        template:
          spec:
            hostIPC: true
            containers:
              - name: ray-worker
                image: rayproject/ray:2.54.0
                command: [ulimit -c 0]
                resources: {limits: {cpu: 8, memory: 32Gi, nvidia.com/gpu: 1}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: code}
data:
  tune.py: print("tuning")
