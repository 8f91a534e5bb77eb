name: solve
groups:
  - replicas: 4
    containers: [{image: /images/solver.sif, command: [solve], env: [{name: MODE, value: fast}]}]
