# shellcheck shell=sh disable=SC2154
case $1:${2-} in */sh:-c) _shell=$1 _text=$3 && shift 3 && set -- "$_shell" -c ". '$_bin/init';$_text" "$@" ;; esac
$JOBGLOT_WITH_SIGNALS "$@" &
_script=$!
# Slurm signals every process of a job. The first process of a container can do the same.
trap 'if [ $$ = 1 ]; then kill -- -1; else kill "$_script"; fi' TERM INT
while wait "$_script"; _status=$?; kill -0 "$_script" 2>/dev/null; do :; done
exit "$_status"
