name: fit
retries:
  limit: 0
  scope: RETRY_SCOPE_ELEMENT
groups:
  - replicas: 2
    containers:
      - image: example.com/app:1
        script: |
          #!/usr/bin/env python3
          print(1)
        working_directory: /app
        env:
          - name: JOBGLOT_SIZE
            value: "2"
          - name: RANK
            fact: FACT_RANK
          - name: JOBGLOT_RANK
            fact: FACT_RANK
written_for: skyshift
