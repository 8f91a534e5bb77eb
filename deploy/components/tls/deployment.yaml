apiVersion: apps/v1
kind: Deployment
metadata:
  name: jobglot
  namespace: jobglot
spec:
  template:
    spec:
      containers:
        - name: jobglotd
          env:
            - name: JOBGLOTD_TLS_CERT
              value: /etc/jobglot/tls/tls.crt
            - name: JOBGLOTD_TLS_KEY
              value: /etc/jobglot/tls/tls.key
          volumeMounts:
            - name: tls
              mountPath: /etc/jobglot/tls
              readOnly: true
      volumes:
        - name: tls
          secret:
            secretName: jobglot-tls
            defaultMode: 0440
