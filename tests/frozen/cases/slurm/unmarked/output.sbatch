#!/bin/bash
#SBATCH --job-name=fit

# retry LIMIT COMMAND...: runs the command again after each of its first LIMIT failures.
retry() {
  local pod_failures=0 pod_status
  trap 'exit 143' TERM # Takes effect once the command has ended.
  until ("${@:2}"); do
    pod_status=$?
    ((pod_failures++ < $1)) || return "$pod_status"
    echo "exit status $pod_status; retry $pod_failures of $1" >&2
    sleep $((pod_failures < 10 ? pod_failures : 10))
  done
}

# container
retry 2 exec train
