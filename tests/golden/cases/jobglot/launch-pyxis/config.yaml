profiles:
  - name: site
    slurm:
      container_runtime: pyxis
      container_flags: [--no-container-remap-root]
      claims: {datasets: /lustre/datasets}
