name: fit
retries: {limit: 1}
groups:
  - name: driver
    containers: [{command: [drive], env: [{name: PEERS, fact: all_hosts}]}]
  - {name: store, replicas: 2, auxiliary: true, containers: [{command: [serve]}]}
