# shellcheck shell=sh disable=SC2154,SC2155
export PBS_JOBID="${_id}${_index:+[$_index]}.jobglot" PBS_NODEFILE="$_slots" PBS_O_WORKDIR="$_submit" TMPDIR="$jobglot_tmp"
export PBS_O_HOME="${HOME-}" PBS_O_PATH="$PATH" PBS_O_HOST="$(uname -n)" PBS_O_LOGNAME="${USER:-$(id -u)}" PBS_JOBDIR="${HOME-}"
