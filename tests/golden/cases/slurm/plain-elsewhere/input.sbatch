#!/bin/bash
#SBATCH --job-name=hello
#SBATCH --cpus-per-task=2 --mem=3G --time=10
#SBATCH --mail-user=me@example.com
python train.py
