profiles:
  - name: site
    slurm:
      container_runtime: podman
      claims: {datasets: /lustre/datasets}
