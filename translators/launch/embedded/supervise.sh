# shellcheck shell=bash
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
  #shellcheck disable=SC2034
  pod_container=$1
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

revive_sidecars() {
  local name
  for name in "${pod_sidecars[@]}"; do
    alive "$name" || { reap "$name"; start "$name" 2; }
  done
}

# run CONTAINER...: runs them side by side to their end. If one failed, this shell fails too.
run() {
  local name status failure=0
  for name; do start "$name"; done
  while (($#)); do
    sleep 0.2
    revive_sidecars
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
          [[ -z ${JOBGLOT_EXITS-} ]] || echo "$name $status" >>"$JOBGLOT_EXITS"
          continue
        elif [[ $pod_restarts != always ]] && ((pod_failures++ == pod_restarts)); then
          [[ -z ${JOBGLOT_EXITS-} ]] || echo "$name $status" >>"$JOBGLOT_EXITS"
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
