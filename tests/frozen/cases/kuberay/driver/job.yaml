name: fit
retries:
  limit: 0
  count_lost_nodes: true
groups:
  - replicas: 2
    containers:
      - name: main
        image: example.com/app:1
        script: |
          #!/usr/bin/env python3
          print(1)
