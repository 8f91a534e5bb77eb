name: fit
retries:
  limit: 6
  scope: RETRY_SCOPE_ELEMENT
  count_lost_nodes: true
array:
  indices:
    - first: 5
      last: 20
      step: 5
groups:
  - containers:
      - name: main
        image: example.com/app:1
        script: |
          #!/usr/bin/env python3
          print(1)
