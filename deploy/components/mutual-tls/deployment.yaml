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
            - name: JOBGLOTD_TLS_CLIENT_CA
              value: /etc/jobglot/client-ca/ca.crt
          volumeMounts:
            - name: client-ca
              mountPath: /etc/jobglot/client-ca
              readOnly: true
      volumes:
        # Apart from jobglot-tls: whoever signed the server should not thereby admit callers.
        - name: client-ca
          secret:
            secretName: jobglot-client-ca
            # An authority's Secret may also hold its key, which the daemon must not see.
            items:
              - key: ca.crt
                path: ca.crt
