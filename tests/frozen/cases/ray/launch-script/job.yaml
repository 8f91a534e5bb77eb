name: fit
retries:
  limit: 0
  count_lost_nodes: true
groups:
  - containers:
      - script: |
          #!/usr/bin/env python3
          print(1)
        working_directory: /app
        env:
          - name: TOKEN
            secret:
              name: hub
              key: token
written_for: ray
