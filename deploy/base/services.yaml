# One address. Each connection goes to one pod.
apiVersion: v1
kind: Service
metadata:
  name: jobglot
spec:
  selector:
    app.kubernetes.io/name: jobglot
  ports:
    - name: grpc
      port: 50051
      targetPort: grpc
---
# Every pod's address, for clients that spread their calls themselves, and for Prometheus.
apiVersion: v1
kind: Service
metadata:
  name: jobglot-headless
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: jobglot
  ports:
    - name: grpc
      port: 50051
      targetPort: grpc
    - name: metrics
      port: 9464
      targetPort: metrics
