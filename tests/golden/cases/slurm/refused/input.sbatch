#!/bin/bash
#SBATCH --mem=1.5G
#SBATCH --time=2h
#SBATCH --cpus 4
#SBATCH --job-name=my job
#SBATCH --comment="open
./run
