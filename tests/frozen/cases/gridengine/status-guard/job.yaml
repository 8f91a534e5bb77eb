name: report
retries:
  limit: 0
  count_lost_nodes: true
groups:
  - containers:
      - command: [report, --daily]
spellings: ["gridengine:cwd"]
