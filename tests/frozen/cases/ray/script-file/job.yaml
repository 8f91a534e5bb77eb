name: fit
retries:
  limit: 0
  count_lost_nodes: true
groups:
  - containers:
      - script: |
          #!/usr/bin/env python3
          print(1)
written_for: ray
