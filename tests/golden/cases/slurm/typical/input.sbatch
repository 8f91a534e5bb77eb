#!/bin/bash -l
#SBATCH -J train_net            # a name
#SBATCH -p gpu -A physics
#SBATCH --nodes=2 --ntasks-per-node=4
#SBATCH --cpus-per-task 8

# GPUs count per node.
#SBATCH --gres=gpu:a100:4
#SBATCH --mem=3G
#SBATCH -t 1-2
#SBATCH -o logs/"%x"-%j.out
#SBATCH --mail-type=begin
#SBATCH --mail-type=end
##SBATCH --qos=debug
#SBATCH --qos=high

srun python train.py
