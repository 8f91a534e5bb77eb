apiVersion: ray.io/v1
kind: RayJob
metadata: {name: no-cluster}
spec:
  entrypoint: python fit.py
  runtimeEnvYAML: |
    env_vars: {A: b}
    pip: [numpy
  rayClusterSpecs: {}
---
apiVersion: ray.io/v1
kind: RayJob
metadata: {name: wrong-types}
spec:
  runtimeEnvYAML: {pip: [numpy]}
  rayClusterSpec:
    headGroupSpec:
      rayStartParams: {num-cpus: 0}
