#!/bin/bash
#SBATCH --job-name=coupled --time=30 --nodes=1 --cpus-per-task=2 --mem=4G
#SBATCH hetjob
#SBATCH --nodes=2 --gres=gpu:1
srun --het-group=0 ./ocean &
srun --het-group=1 ./atmosphere
wait
