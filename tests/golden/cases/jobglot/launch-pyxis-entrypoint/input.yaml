groups:
  - containers: [{image: "ubuntu:24.04", args: [--fast], env: [{name: a.b, value: c}]}]
