#!/bin/sh
#SBATCH --array=1-5,3-7,20%2 --dependency=afterok:11:12 --no-requeue --hold -t 3:15
#SBATCH --output=%A_%a.out --open-mode=append
./step
