profiles:
  - name: site
    slurm:
      container_runtime: pyxis
