#!/bin/sh
#SBATCH --job-name=nodes --nodes=3 --mem=100M
srun sh -c 'echo "rank $SLURM_PROCID of $SLURM_NTASKS on $(hostname)"' | sort
