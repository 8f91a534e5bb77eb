#!/bin/bash
#SBATCH --job-name=coupled --time=30 --qos=high
#SBATCH --partition=batch --ntasks=1 --mem=8G --hint=nomultithread
#SBATCH hetjob
#SBATCH --partition=gpu --nodes=2 --gpus-per-node=4
srun ./ocean : ./atmosphere
