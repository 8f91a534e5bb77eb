name: quiet
interruptible: false
groups:
  - containers:
      - {image: busybox, command: [echo, -e, hi]}
native_configs:
  ray: {metadata: {a: null, b: kept}, runtime_env: {config: {eager_install: null}}}
  skyshift: {envs: {A: null}}
