name: fit
kind: JOB_KIND_SERVICE
retries:
  limit: 0
  count_lost_nodes: false
groups:
  - containers:
      - image: example.com/app:1
        command: [serve]
        env:
          - name: PORT
            value: "80"
        resources:
          gpus: "1"
