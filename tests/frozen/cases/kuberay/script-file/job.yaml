name: fit
retries:
  limit: 0
  count_lost_nodes: true
groups:
  - containers:
      - name: main
        image: example.com/app:1
        script: |
          #!/usr/bin/env python3
          print(1)
written_for: kuberay
