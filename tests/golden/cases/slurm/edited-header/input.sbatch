#!/bin/bash
#SBATCH --gres=gpu:1

# jobglot: notes 6f71603b
#: container=main
exec apptainer exec --compat --no-home --pwd=/ \
  docker://busybox app
