apiVersion: ray.io/v1
kind: RayJob
metadata: {name: tune}
spec:
  entrypoint: python tune.py
  jobId: tune-7
  entrypointResources: '{"TPU": 1}'
  rayClusterSpec:
    headGroupSpec:
      template:
        spec:
          containers:
            - name: head
              image: example.com/ray:2
              env:
                - {name: TOKEN, valueFrom: {secretKeyRef: {name: hub, key: token}}}
                - {name: LEVEL, valueFrom: {configMapKeyRef: {name: settings, key: level}}}
