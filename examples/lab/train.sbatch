#!/bin/bash
#SBATCH --job-name=train --nodes=2 --ntasks-per-node=1 --cpus-per-task=2
#SBATCH --mem=4G --time=30 --requeue
#SBATCH --output=logs/%x-%j.out --open-mode=append
set -e
module load pytorch
export MASTER_ADDR=$(scontrol show hostnames "$SLURM_JOB_NODELIST" | head -n 1)
mkdir -p checkpoints
srun torchrun --nnodes "$SLURM_NNODES" --rdzv-backend c10d --rdzv-id "$SLURM_JOB_ID" \
  --rdzv-endpoint "$MASTER_ADDR:29500" train.py --steps 10 --steps-per-run 5
[ -e checkpoints/done ] || scontrol requeue "$SLURM_JOB_ID"
