apiVersion: v1
kind: Service
{{ include "jobglot.metadata" (list . "") }}
spec:
  selector:
    {{- include "jobglot.selector" . | nindent 4 }}
  ports:
    - {name: grpc, port: 50051, targetPort: grpc}
    {{- if .Values.json.enabled }}
    - {name: json, port: 8080, targetPort: http}
    {{- end }}
---
apiVersion: v1
kind: Service
{{ include "jobglot.metadata" (list . "-headless") }}
spec:
  clusterIP: None
  selector:
    {{- include "jobglot.selector" . | nindent 4 }}
  ports:
    - {name: grpc, port: 50051, targetPort: grpc}
    - {name: metrics, port: 9464, targetPort: metrics}
