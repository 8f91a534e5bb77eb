#!/bin/sh
#SBATCH --job-name=pi --nodes=2 --mem=100M --time=10
#SBATCH --mail-user=me@example.com
srun ./part.sh | awk '{ sum += $1 } END { print "pi is", sum }' | tee pi.txt
