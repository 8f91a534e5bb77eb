#!/bin/bash
#SBATCH --job-name=fit
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1

# shellcheck disable=SC2155
# jobglot: begin retry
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
# jobglot: end retry ee132190

# jobglot: notes 3b2ebd90
#: retries in_place
#: container
container_main() {
  export RANK="${SLURM_NODEID}"  #: fact=rank
  export JOBGLOT_RANK="${SLURM_NODEID}"  #: fact=rank
  export JOBGLOT_SIZE="${SLURM_JOB_NUM_NODES}"  #: fact=size
  export JOBGLOT_HOSTS="$(scontrol show hostnames "${SLURM_JOB_NODELIST}" | paste -sd,)"  #: fact=hosts
  exec srun --export=ALL --overlap --nodes=1 --ntasks=1 --nodelist="${SLURMD_NODENAME}" \
    --container-image='example.com#app:1' --container-writable --no-container-mount-home --no-container-entrypoint \
    --container-env=RANK,JOBGLOT_RANK,JOBGLOT_SIZE,JOBGLOT_HOSTS \
    -- train
}

exec srun --ntasks="${SLURM_JOB_NUM_NODES}" --ntasks-per-node=1 --export=ALL --kill-on-bad-exit=1 \
    bash <<<"$(declare -f); retry 1 container_main"
