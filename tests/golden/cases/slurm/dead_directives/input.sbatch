#!/bin/bash
#SBATCH -N 1
#SBATCH -N 2 --partiton=gpu -o $HOME/log
  #SBATCH --mem=1G
#PBS -l walltime=1:00:00
cd /data
#SBATCH -N 5
./run
