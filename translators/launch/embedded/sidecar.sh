# shellcheck shell=bash
# Starts a container a moment ahead of the rest. From then on `run` keeps it running.
sidecar() {
  pod_sidecars=("$1" "${pod_sidecars[@]}")
  start "$1"
  sleep 1
}
