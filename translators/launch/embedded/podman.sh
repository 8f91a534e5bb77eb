# shellcheck shell=bash
# A podman that is signalled together with its helpers may pass nothing on, or end too soon.
signal_container() { podman kill --signal="${2-TERM}" "$1" >/dev/null 2>&1; }

# remove_container NAME DEADLINE: waits here, as a signalled `podman rm` leaves the container running.
remove_container() {
  local signal=TERM
  while ((SECONDS < $2)) || signal=KILL; signal_container "$1" "$signal" || (($? > 128)); do
    signal=CONT # Only asks whether it still runs.
    sleep 0.2
  done
  podman rm --force --ignore --time=0 "$1" >/dev/null
}
