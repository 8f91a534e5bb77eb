backends:
  - name: nomad
    endpoint: 127.0.0.1:7001
