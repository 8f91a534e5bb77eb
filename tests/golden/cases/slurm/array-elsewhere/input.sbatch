#!/bin/bash
#SBATCH --job-name=Sweep_1
#SBATCH --array=3-11:4,20%2
./simulate --seed "$SLURM_ARRAY_TASK_ID"
