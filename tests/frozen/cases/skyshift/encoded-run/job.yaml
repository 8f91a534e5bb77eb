name: a
retries:
  limit: 0
groups:
  - containers:
      - image: i
        script: |
          #!/bin/sh
          echo "a"
        spellings: ["skyshift:encoded-run"]
written_for: skyshift
