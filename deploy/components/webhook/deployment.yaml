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
            - name: JOBGLOTD_WEBHOOK_LISTEN
              value: 0.0.0.0:9443
            - name: JOBGLOTD_WEBHOOK_CERT
              value: /etc/jobglot/webhook-tls/tls.crt
            - name: JOBGLOTD_WEBHOOK_KEY
              value: /etc/jobglot/webhook-tls/tls.key
          ports:
            - name: webhook
              containerPort: 9443
          volumeMounts:
            - name: webhook-tls
              mountPath: /etc/jobglot/webhook-tls
              readOnly: true
      volumes:
        - name: webhook-tls
          secret:
            secretName: jobglot-webhook-tls
            defaultMode: 0440
