#!/bin/bash
#SBATCH --job-name=fit

# jobglot: notes 6c929fbc
#: written_for=slurm  # It runs once, and starts its own tasks.
#: container
export MODE=fast
exec srun train
