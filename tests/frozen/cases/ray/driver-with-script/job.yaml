name: fit
retries:
  limit: 0
array:
  indices:
    - first: 5
      last: 20
      step: 5
groups:
  - containers:
      - command: [train]
        working_directory: /app
        env:
          - name: TOKEN
            secret:
              name: hub
              key: token
