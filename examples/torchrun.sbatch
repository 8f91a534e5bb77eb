#!/bin/bash
#SBATCH --job-name=train --partition=gpu
#SBATCH --nodes=2 --ntasks-per-node=1 --cpus-per-task=16
#SBATCH --gres=gpu:a100:4 --mem=64G --time=1-0
module load pytorch/2.5
export MASTER_ADDR=$(scontrol show hostnames "$SLURM_JOB_NODELIST" | head -n 1)
srun torchrun --nnodes "$SLURM_NNODES" --nproc-per-node 4 \
  --rdzv-backend c10d --rdzv-endpoint "$MASTER_ADDR:29500" train.py --data /scratch/corpus
