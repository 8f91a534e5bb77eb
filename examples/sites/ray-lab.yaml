profiles:
  - name: ray-lab
    gpu_models:
      a100: {type: A100}
    node: {cpu: 8, memory: 200Gi, gpus: 8}
    ray:
      options:
        metadata: {team: lab}
        runtime_env:
          env_vars: {HF_HOME: /data/cache}
      interruptible: {spot: 0.001}
      container_runtime: podman
      setup: [umask 002]
      claims: {datasets: /data/shared}
