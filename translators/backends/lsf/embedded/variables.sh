# shellcheck shell=sh disable=SC2154,SC2155,SC2153
export LSB_JOBID="$_id" LSB_JOBINDEX="${_index:-0}" LSB_BATCH_JID="${_id}${_index:+[$_index]}" LSB_JOBNAME="${LSB_JOBNAME}${_index:+[$_index]}"
export LSB_DJOB_HOSTFILE="$_slots" LSB_DJOB_RANKFILE="$_slots" LSB_HOSTS="$(paste -sd' ' "$_slots")" LSB_DJOB_NUMPROC="$(grep -c . "$_slots")"
export LSB_MCPU_HOSTS="$(uniq -c "$_slots" | while read -r _count _host; do printf '%s %s ' "$_host" "$_count"; done)"
export LSB_MAX_NUM_PROCESSORS="$LSB_DJOB_NUMPROC" LS_SUBCWD="$_submit" LS_EXECCWD="$PWD" LSB_SUB_HOST="$(uname -n)" LSF_JOB_TMPDIR="$jobglot_tmp"
