profiles:
  - name: site
    default_image: ubuntu:24.04
    kubernetes:
      default-env-vars:
        - ENDPOINT: http://store:9000
    ray:
      options:
        runtime_env:
          env_vars: {HF_HOME: /data/cache}
