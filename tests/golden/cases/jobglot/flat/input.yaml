name: flat
image: busybox
groups:
  - containers:
      - {command: [env], env: {A: "1"}, resources: {gpu: 1}}
