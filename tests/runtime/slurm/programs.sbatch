#!/bin/bash
#SBATCH --nodes=2 --ntasks-per-node=3
cat >many.conf <<'END'
# A comment, and an empty line.

0      echo first %t
1,3-4  echo middle %t %o 'quoted  %t' a\ b
*      echo rest \
%t
END
srun --multi-prog many.conf more | sort
for text in '0 true' $'0-5 true\n2 true' '0-6 true' $'* true\n0 true' 'x true' 0-5; do
  echo "$text" >bad.conf
  srun --multi-prog bad.conf 2>/dev/null; echo "$? for ${text//$'\n'/; }"
done
nodes=($(scontrol show hostnames))
printf '%s\n' "${nodes[1]}*2" "${nodes[0]} # first" "${nodes[1]}" >hosts
where='echo $SLURM_PROCID:$SLURM_NODEID'
SLURM_HOSTFILE=hosts srun -n3 sh -c "$where" | sort | xargs
srun -m arbitrary -w ./hosts -n4 sh -c "$where" | sort | xargs
who='echo $0 $SLURM_PROCID/$SLURM_NTASKS on $SLURM_NODEID/$SLURM_NNODES'
srun -n1 sh -c "$who" left : -n2 sh -c "$who" right | sort
srun --external-launcher -N2 -n2 --input none sh -c "$who" daemon | sort
