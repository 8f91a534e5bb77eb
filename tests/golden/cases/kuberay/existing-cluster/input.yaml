apiVersion: ray.io/v1
kind: RayJob
metadata: {name: report}
spec:
  entrypoint: python prep.py && python fit.py
  clusterSelector: {ray.io/cluster: shared}
  backoffLimit: 2
  activeDeadlineSeconds: 3600
