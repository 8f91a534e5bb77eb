#!/bin/bash
#SBATCH --job-name=fit
#SBATCH hetjob
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1

# shellcheck disable=SC2155
# jobglot: begin supervise
# supervise GRACE NOTICE RESTARTS: when this shell ends, its containers get GRACE seconds to stop,
# or at most NOTICE if it was told to end. They may restart RESTARTS times between them, or always.
supervise() {
  pod_grace=$1 pod_notice=$2 pod_restarts=$3 pod_failures=0 pod_deadline=
  pod_sidecars=() pod_folders=()
  declare -gA pod_pids=()
  trap 'hurry; exit 143' TERM INT HUP
  trap finish EXIT
}

hurry() {
  : "${pod_deadline:=$((SECONDS + pod_grace))}"
  ((pod_deadline < SECONDS + pod_notice)) || pod_deadline=$((SECONDS + pod_notice))
}

# start CONTAINER [DELAY]: gives it a process group of its own.
start() {
  set -m
  { sleep "${2-0}" && "$1"; } </dev/null &
  pod_pids[$1]=$!
  set +m
}

alive() { kill -0 "${pod_pids[$1]-}" 2>/dev/null; }

# reap CONTAINER: ends what is left of it, and returns its exit status.
reap() {
  local pid=${pod_pids[$1]-}
  [[ $pid ]] || return 0
  kill -KILL -- "-$pid" 2>/dev/null
  [[ $(type -t remove_container) != function ]] ||
    remove_container "$HOSTNAME-$$-$1" "${pod_deadline:-0}"
  unset "pod_pids[$1]"
  wait "$pid" 2>/dev/null
}

# run CONTAINER...: runs them side by side to their end. If one failed, this shell fails too.
run() {
  local name status failure=0
  for name; do start "$name"; done
  while (($#)); do
    sleep 0.2
    for name in "${pod_sidecars[@]}"; do
      alive "$name" || { reap "$name"; start "$name" 2; }
    done
    for name; do
      shift
      if ! alive "$name"; then
        reap "$name"
        status=$?
        ((status == 0)) || echo "$name: exit status $status" >&2
        if ((status == 0)); then
          [[ $pod_restarts == always && $name != init_* ]] || continue
        elif [[ $pod_restarts == 0 ]]; then
          ((failure)) || failure=$status
          continue
        elif [[ $pod_restarts != always ]] && ((pod_failures++ == pod_restarts)); then
          exit "$status"
        fi
        start "$name" 2
      fi
      set -- "$@" "$name"
    done
  done
  ((failure == 0)) || exit "$failure"
}

stop() {
  local name
  for name; do
    [[ $(type -t signal_container) == function ]] && signal_container "$HOSTNAME-$$-$name" && continue
    kill -TERM "${pod_pids[$name]-}" 2>/dev/null
  done
  for name; do
    while alive "$name" && ((SECONDS < pod_deadline)); do sleep 0.2; done
    reap "$name"
  done
}

# Stops the other containers, then the sidecars from last to first, and removes the folders.
finish() {
  local name others=()
  trap hurry TERM INT HUP
  : "${pod_deadline:=$((SECONDS + pod_grace))}"
  for name in "${!pod_pids[@]}"; do [[ $name == sidecar_* ]] || others+=("$name"); done
  stop "${others[@]}"
  for name in "${pod_sidecars[@]}"; do stop "$name"; done
  trap '' TERM INT HUP
  for name in "${pod_folders[@]}"; do remove_folder "$name"; done
}
# jobglot: end supervise 734a1019

# jobglot: begin run_groups
# run_groups 'GROUP...' 'AUXILIARY...': runs them all until one fails or the first kind has ended.
run_groups() {
  local i name pid failure=0 ticks=0 working=() auxiliary=()
  trap 'wait; exit 143' TERM
  for name in $2; do "$name" & auxiliary+=($!); done
  for name in $1; do "$name" & working+=($!); done
  while ((failure == 0 && ${#working[@]})); do
    sleep 0.2
    for i in "${!working[@]}"; do
      kill -0 "${working[i]}" 2>/dev/null && continue
      wait "${working[i]}" || failure=$?
      unset 'working[i]'
    done
    for i in "${!auxiliary[@]}"; do
      kill -0 "${auxiliary[i]}" 2>/dev/null && continue
      wait "${auxiliary[i]}" || failure=$?
      unset 'auxiliary[i]'
    done
  done
  # This reaches the steps and not this shell. It is repeated for a step that was still starting.
  for pid in "${working[@]}" "${auxiliary[@]}"; do
    while kill -0 "$pid" 2>/dev/null; do
      ((ticks++ % 200)) || scancel --quiet --signal=TERM "$SLURM_JOB_ID"
      sleep 0.2
    done
  done
  return "$failure"
}
# jobglot: end run_groups c95188ab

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

# jobglot: notes abca98e4
#: group=driver
#: container
container_main() {
  export PEERS="$(scontrol show hostnames "${SLURM_JOB_NODELIST_HET_GROUP_0},${SLURM_JOB_NODELIST_HET_GROUP_1}" | paste -sd,)"  #: fact=all_hosts
  export JOBGLOT_ALL_HOSTS="$(scontrol show hostnames "${SLURM_JOB_NODELIST_HET_GROUP_0},${SLURM_JOB_NODELIST_HET_GROUP_1}" | paste -sd,)"  #: fact=all_hosts
  exec drive
}

replica_driver() {
  supervise 30 25 0
  run container_main
}

group_driver() {
  exec srun --het-group=0 --ntasks="${SLURM_JOB_NUM_NODES_HET_GROUP_0}" --ntasks-per-node=1 --export=ALL --kill-on-bad-exit=1 \
    bash <<<"$(declare -f); replica_driver"
}

#: group=store auxiliary
#: container
container_main_2() {
  export JOBGLOT_RANK="${SLURM_NODEID}"  #: fact=rank
  export JOBGLOT_SIZE="${SLURM_JOB_NUM_NODES_HET_GROUP_1}"  #: fact=size
  export JOBGLOT_HOSTS="$(scontrol show hostnames "${SLURM_JOB_NODELIST_HET_GROUP_1}" | paste -sd,)"  #: fact=hosts
  export JOBGLOT_ALL_HOSTS="$(scontrol show hostnames "${SLURM_JOB_NODELIST_HET_GROUP_0},${SLURM_JOB_NODELIST_HET_GROUP_1}" | paste -sd,)"  #: fact=all_hosts
  exec serve
}

replica_store() {
  supervise 30 25 0
  run container_main_2
}

group_store() {
  exec srun --het-group=1 --ntasks="${SLURM_JOB_NUM_NODES_HET_GROUP_1}" --ntasks-per-node=1 --export=ALL --kill-on-bad-exit=1 \
    bash <<<"$(declare -f); replica_store"
}

retry 1 run_groups 'group_driver' 'group_store'
