apiVersion: v1
kind: Service
metadata:
  name: jobglot
  namespace: jobglot
spec:
  ports:
    - name: json
      port: 8080
      targetPort: http
