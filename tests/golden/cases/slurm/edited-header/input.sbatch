#!/bin/bash
#SBATCH --gres=gpu:1

# container=main
exec apptainer exec --compat --no-home --pwd=/ \
  docker://busybox app
