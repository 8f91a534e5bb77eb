#!/bin/bash
#SBATCH --nodes=2 --ntasks-per-node=2
try() { local what=$1; shift; "$@" >/dev/null 2>&1; echo "$what: $?"; }
try highest srun sh -c 'exit $((SLURM_PROCID * 3 % 7))'
try "a signal outranks a status" srun sh -c '[ $SLURM_PROCID = 1 ] && kill -USR2 $$; exit 200'
try "no program" srun no-such-program
try "not a program" srun /etc/passwd
try "no command" srun -n1
try "kill on bad exit" srun -K sh -c '[ $SLURM_PROCID = 3 ] && sleep 1 && exit 3; exec sleep 600'
try "kill turned off" env SLURM_KILL_BAD_EXIT=1 srun -K0 sh -c '[ $SLURM_PROCID = 3 ] && exit 3; sleep 1'
try wait srun -W1 sh -c '[ $SLURM_PROCID = 0 ] || exec sleep 600'
for option in --bogus -Y --nod=1 --label=1 -n0 -nx -N3 -Nx -c0 --mem=x -tx -mx --open-mode=x \
    --mpi=x --jobid=999999999 -wnowhere --gres=gpu:1 -n5 --het-group=1 '--exact --whole' \
    '--mem=1 --mem-per-cpu=1' -un2 --unbuf --kill --tasks-per-node=1 '--nice -t 1:30' -- \
    "--jobid $SLURM_JOB_ID" '-p any -A any --qos=any --cpu_bind=none --hint=nomultithread'; do
  try "${option/$SLURM_JOB_ID/ID}" srun $option true
done
try "value missing" srun -n
set -m
for signal in TERM HUP USR1; do
  srun -N1 -n1 sh -c "trap 'exit 7' USR1 TERM; touch $signal; while :; do sleep 0.1; done" 2>/dev/null &
  until [ -e $signal ]; do sleep 0.1; done
  kill -$signal $!
  wait $!
  echo "$signal to srun: $?"
done
