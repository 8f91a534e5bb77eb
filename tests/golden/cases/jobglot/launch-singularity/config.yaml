profiles:
  - name: site
    slurm:
      container_runtime: singularity
      setup: [module load singularity]
