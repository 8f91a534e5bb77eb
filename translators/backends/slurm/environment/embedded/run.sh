# shellcheck shell=sh disable=SC2154
case $1:${2-} in */sh:-c) _shell=$1 _text=$3 && shift 3 && set -- "$_shell" -c ". '$_bin/init';$_text" "$@" ;; esac
$JOBGLOT_WITH_SIGNALS "$@" &
_script=$!
tasks() { cat "$_bin"/step.*/pids 2>/dev/null; }
# Slurm signals every process of a job, and gives each time to end. A container's first process can too.
trap '_stopped=1; if [ $$ = 1 ]; then kill -- -1; else kill "$_script" $(tasks); fi' TERM INT
while wait "$_script"; _status=$?; kill -0 "$_script" 2>/dev/null; do :; done
for _task in ${_stopped:+$(tasks)}; do while kill -0 "$_task" 2>/dev/null; do sleep 1; done; done
exit "$_status"
