#!/bin/sh
#SBATCH --cpus-per-task=4 --gres=gpu:1
python count.py | sort > counts.txt
