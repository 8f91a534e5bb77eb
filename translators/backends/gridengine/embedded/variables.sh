# shellcheck shell=sh disable=SC2154,SC2155
export JOB_ID="$_id" SGE_TASK_ID="${_index:-undefined}" RESTARTED="$((_restarts > 0))" SGE_O_WORKDIR="$_submit" SGE_CWD_PATH="$PWD"
export NSLOTS="$(grep -c . "$_slots")" NHOSTS="$(uniq "$_slots" | grep -c .)" HOSTNAME="$(head -n 1 "$_slots")" TMPDIR="$jobglot_tmp" TMP="$jobglot_tmp"
export SGE_O_HOME="${HOME-}" SGE_O_PATH="$PATH" SGE_O_HOST="$HOSTNAME" SGE_O_LOGNAME="${USER:-$(id -u)}" NQUEUES="$NHOSTS"
