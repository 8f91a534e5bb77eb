# shellcheck shell=bash
# A task of PBS gets neither its caller's input nor its pipes, so they pass through the home folder.
spool=$(mktemp -d "$HOME/.jobglot.XXXXXX") && cat >"$spool/in" || exit
trap 'rm -rf "$spool"' EXIT
{
  (unset PBS_NODENUM PBS_TASKNUM PBS_VNODENUM CUDA_VISIBLE_DEVICES && export -p)
  printf 'cd %q &&' "$PWD" && printf ' %q' "${@:2}" && printf ' <%q' "$spool/in"
  [[ /dev/fd/3 -ef $JOBGLOT_BATCH_LOG ]] || printf ' >%q' "$spool/out"
  printf '\necho $? >%q\n' "$spool/status"
} 3>&1 >"$spool/run"
if command -v pbs_tmrsh >/dev/null; then pbs_tmrsh "$1" /bin/bash "$spool/run"; else pbsdsh -h "$1" /bin/bash "$spool/run"; fi
cat "$spool/out" 2>/dev/null
exit "$(cat "$spool/status" || echo 255)"
