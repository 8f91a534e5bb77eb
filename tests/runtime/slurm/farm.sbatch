#!/bin/bash
#SBATCH --nodes=2 --ntasks-per-node=3 --gres=gpu:2 --partition=gpu
# Each item takes the GPU that it is given as a lock, and waits until four are at work.
mkdir locks
item='lock=locks/$SLURMD_NODENAME.$CUDA_VISIBLE_DEVICES; mkdir "$lock" || echo shared
  until [ -e full ] || [ "$(ls locks | wc -l)" = 4 ]; do sleep 0.1; done
  touch full; rmdir "$lock"; echo done'
for _ in $(seq 10); do srun -Q -N1 -n1 --exact --gres=gpu:1 sh -c "$item" & done | uniq -c | xargs
srun sh -c 'touch up.$SLURM_PROCID; until [ -e down ]; do sleep 0.1; done' &
until [ -e up.0 ]; do sleep 0.1; done
srun --immediate true 2>/dev/null; echo "busy: $?"
srun --overlap --mem=0 -N1 -n1 echo overlaps
srun -N1 -n1 sh -c '[ -e down ] && echo waited' 2>/dev/null &
sleep 0.5 && touch down && wait
