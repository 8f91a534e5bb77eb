apiVersion: v1
kind: Service
metadata:
  name: jobglot-webhook
  namespace: jobglot
  labels:
    app.kubernetes.io/name: jobglot
spec:
  selector:
    app.kubernetes.io/name: jobglot
  ports:
    - name: https
      port: 443
      targetPort: webhook
