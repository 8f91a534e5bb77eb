#!/bin/bash
#SBATCH --nodes=2 --ntasks-per-node=2 --job-name=io
echo input | srun -l cat | sort
printf 'a\nb' | srun -n1 -N1 -l cat
srun -O --ntasks-per-node=6 -N2 -l echo wide | sort | sed -n '1p;$p'
echo one | srun -i 2 sh -c 'echo "$SLURM_PROCID [$(cat)]"' | sort
echo hidden | srun -i none wc -c | sort -u
echo from a file >in && srun -i in cat | uniq -c | xargs
both='echo out $SLURM_PROCID; echo err $SLURM_PROCID >&2'
srun -o 1 sh -c "$both" 2>/dev/null | sort
srun -o none sh -c "$both"
quiet() { "$@" >/dev/null 2>&1; }
quiet srun -o both.txt sh -c "$both" && echo "one file: $(sort both.txt | xargs)"
quiet srun -o o.txt -e e.txt sh -c "$both" && echo "two files: $(sort o.txt | xargs) / $(sort e.txt | xargs)"
quiet srun -o 'deep/er/%x-%2t-%n.txt' sh -c "$both" && echo deep/er/* && echo "third: $(xargs <deep/er/io-02-1.txt)"
quiet srun -N1 -n1 -o 'name-%J-%j-%a-%%-%z.txt' true && echo name-* | sed "s/$SLURM_JOB_ID/ID/g"
for mode in truncate append append; do quiet srun -N1 -n1 --open-mode=$mode -o kept.txt echo x; done
echo "kept: $(wc -l <kept.txt)"
srun sh -c 'for i in $(seq 200); do printf a; printf "$SLURM_PROCID\n"; done' | sort | uniq -c | xargs
srun -N1 -n1 -u printf 'no end' && echo
srun -N1 -n1 -o /proc/none/log true 2>/dev/null; echo "cannot write: $?"
