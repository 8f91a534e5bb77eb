# shellcheck shell=bash
# relay COMMAND...: runs the command, and passes a request to stop on to all its processes.
relay() {
  local pod_group pod_status
  set -m
  "$@" &
  pod_group=$! && set +m
  trap 'kill -- "-$pod_group"' TERM
  while wait "$pod_group"; pod_status=$?; kill -0 "$pod_group" 2>/dev/null; do :; done
  return "$pod_status"
}
