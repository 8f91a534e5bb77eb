#!/bin/bash
#SBATCH --nodes=1 --ntasks=1
export A=1 B=2
show='echo "$0: ${A-no} ${B-no} ${C-no} $SLURM_NTASKS"'
for value in ALL NONE A A,C=3 ALL,C=3 ALL,A=9 A=9 'C="x,y"'; do srun --export="$value" /bin/sh -c "$show" "$value"; done
SLURM_EXPORT_ENV=NONE srun /bin/sh -c "$show" inherited
SLURM_EXPORT_ENV=NONE SRUN_EXPORT_ENV=ALL srun /bin/sh -c "$show" overridden
mkdir sub && printf '#!/bin/sh\necho "in ${PWD##*/}: $*"\n' >sub/program && chmod +x sub/program
srun -D sub program 'two  words' -n2
srun -D /no/such/folder pwd 2>/dev/null
(umask 027 && srun sh -c 'echo $(umask) $SLURM_UMASK')
srun sh -c '[ $SLURM_TASK_PID = $$ ] && echo "own process, step $SLURM_STEP_ID"'
TMPDIR=$PWD/made srun sh -c '[ -d "$TMPDIR" ] && echo TMPDIR exists'
srun sh -c 'srun --overlap --mem=0 sh -c "echo nested step \$SLURM_STEP_ID"'
hook() { printf '#!/bin/sh\n%s\n' "$2" >"$1" && chmod +x "$1"; }
hook before 'echo export C=from prolog; echo unset B; echo print printed; echo ignored'
hook after 'echo "epilog of $SLURM_PROCID" >after.txt'
hook around 'echo "around $*"'
hook fails 'exit 4'
srun --task-prolog="$PWD/before" --task-epilog="$PWD/after" sh -c "$show; exit 3" hooks 2>/dev/null
echo "$? $(cat after.txt)"
srun --task-prolog="$PWD/fails" echo not run 2>/dev/null; echo "failed prolog: $?"
srun --prolog="$PWD/around" --epilog="$PWD/around" echo step
