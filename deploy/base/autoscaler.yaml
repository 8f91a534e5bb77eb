apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: jobglot
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: jobglot
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target:
          type: Utilization
          averageUtilization: 80
  behavior:
    # Callers reach a new pod only when their connections are renewed, which takes up to five
    # minutes. Until then the load looks unchanged, and must not add still more pods.
    scaleUp:
      policies:
        - type: Percent
          value: 100
          periodSeconds: 300
    # One at a time, so that a client never loses all the pods that it knows at once.
    scaleDown:
      policies:
        - type: Pods
          value: 1
          periodSeconds: 60
