# shellcheck shell=sh disable=SC2154
# Slurm starts a script once it has all its nodes. A replica that has ended has no name, so the wait is bounded.
_until=$(($(date +%s) + ${JOBGLOT_WAIT_SECONDS:-60}))
for _peer in $({ command -v getent || command -v ping; } >/dev/null && echo "$_peers" | tr , ' '); do
  until SLURMD_NODENAME=$_peer "$_bin/hostname" -i >/dev/null; do
    [ "$(date +%s)" -lt "$_until" ] || { echo "jobglot: $_peer does not resolve yet; starting anyway" >&2 && break 2; }
    sleep 0.2 2>/dev/null || sleep 1
  done
done
