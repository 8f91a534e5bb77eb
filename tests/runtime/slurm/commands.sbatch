#!/bin/bash
#SBATCH --nodes=2 --ntasks-per-node=2 --job-name=asks --time=90 --partition=batch
scontrol show hostnames 'a[01-03]b[1-2],c d[9-10].x' | xargs
scontrol show hostlist a2,a1,a3,a4,b,c01,c02,c9,c10,a4,10.0.0.4,10.0.0.5
scontrol show hostlistsorted a2,a10,a1,b,a3
scontrol show hostname | wc -l
scontrol -o show job "$SLURM_JOB_ID" | tr ' ' '\n' |
  grep -E '^(JobName|JobState|Requeue|Restarts|TimeLimit|NumNodes|NumCPUs|NumTasks|CPUs/Task|StdIn)=' | xargs
field() { scontrol show job "$SLURM_JOB_ID" | sed -n "s/.* $1=\([^ ]*\).*/\1/p"; }
[ "$(field WorkDir)" = "$PWD" ] && [ "$(field BatchHost)" = "$SLURMD_NODENAME" ] && echo here
echo "$(($(date -d "$(field EndTime)" +%s) - SLURM_JOB_START_TIME)) $((SLURM_JOB_END_TIME - SLURM_JOB_START_TIME))"
scontrol show node "$SLURMD_NODENAME" | grep -c "^NodeName=$SLURMD_NODENAME"
for words in 'show job 999999999' 'requeue 999999999' 'show node nowhere' 'show nothing'; do
  scontrol $words >/dev/null 2>&1; echo "$words: $?"
done
squeue -h -j "$SLURM_JOB_ID" -o '%l|%T|%t|%D|%C|%.8j|%8j|%2j|%K'
squeue --job="$SLURM_JOB_ID" --Format=TimeLimit,NumNodes:.6 | sed 's/$/|/'
squeue -h -j "$SLURM_JOB_ID" -o %L | cut -c1-2
srun -N1 -n1 sh -c 'trap "echo task got USR2; exit" USR2; touch up; while :; do sleep 0.1; done' &
until [ -e up ]; do sleep 0.1; done
scancel --signal=USR2 "$SLURM_JOB_ID" && wait
trap 'got=1' USR1
scancel -b -s USR1 "$SLURM_JOB_ID"
until [ -n "$got" ]; do sleep 0.1; done
srun -N1 -n1 sh -c 'touch again; exec sleep 600' 2>/dev/null &
until [ -e again ]; do sleep 0.1; done
scancel "$SLURM_JOB_ID.1"; wait $!; echo "cancelled step: $?"
