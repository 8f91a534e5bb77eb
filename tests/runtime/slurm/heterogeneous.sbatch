#!/bin/bash
#SBATCH --nodes=2 --ntasks-per-node=1 --partition=debug
#SBATCH hetjob
#SBATCH --nodes=1 --ntasks=2 --cpus-per-task=3 --partition=gpu
echo "$SLURM_HET_SIZE $SLURM_JOB_NUM_NODES $SLURM_JOB_NUM_NODES_HET_GROUP_1 $SLURM_NPROCS_HET_GROUP_1"
echo "$((SLURM_JOB_ID_HET_GROUP_1 - SLURM_JOB_ID)) $SLURM_TASKS_PER_NODE_HET_GROUP_1 $SLURM_TRES_PER_TASK_HET_GROUP_1"
who='echo $0 $SLURM_PROCID/$SLURM_NTASKS on $SLURM_NODEID/$SLURM_NNODES, $SLURM_CPUS_ON_NODE of $SLURM_JOB_CPUS_PER_NODE, $SLURM_TASKS_PER_NODE'
srun sh -c "$who" default | sort
srun --het-group=1 sh -c "$who" second 2>&1 | sort
srun -l --het-group=0-1 sh -c "$who" both | sort
srun -N1 -n1 sh -c "$who" left : -n1 sh -c "$who" right | sort
srun -n2 : -n1 sh -c "$who" shared | sort
srun --het-group=2 true 2>/dev/null; echo "no such group: $?"
