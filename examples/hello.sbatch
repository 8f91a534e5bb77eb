#!/bin/sh
#SBATCH --job-name=hello
#SBATCH --mem=100M --time=10
#SBATCH --mail-user=me@example.com
echo "Hello from $(hostname)"
