#!/bin/bash
#SBATCH --job-name=pod

# shellcheck disable=SC2016,SC2154
# jobglot: begin checks
: "${CLAIM_DATASETS:?export it before you submit, with the absolute path of a folder that holds claim datasets}"
: "${SECRET_LOGIN:?export it before you submit, with the absolute path of a folder that holds a file for each key of secret login}"
: "${TOKEN?export it before you submit, with the value of key token of secret hub}"
# jobglot: end checks e7b9adeb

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

# jobglot: begin folders
# new_folder VARIABLE [PARENT]: names an empty folder, which any user of a container can write to,
# inside a private one that goes when this shell ends.
new_folder() {
  local private
  private=$(mktemp -d -p "${2-}" jobglot.XXXXXXXX) || exit
  pod_folders+=("$private")
  mkdir -m 777 "$private/volume" || exit
  printf -v "$1" %s "$private/volume"
}

remove_folder() {
  chmod -R u+rwX "$1" 2>/dev/null
  rm -rf "$1" || podman unshare rm -rf "$1" 2>/dev/null # Its containers have users of their own.
}
# jobglot: end folders 39268081

# jobglot: begin podman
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
# jobglot: end podman dec67f45

# jobglot: begin put_file
# put_file PATH MODE CONTENT [base64]
put_file() {
  printf %s "$3" | if [[ ${4-} ]]; then base64 -d; else cat; fi |
    install -D -m "$2" /dev/stdin "$1" || exit
}
# jobglot: end put_file f7c6e0d1

# jobglot: begin sidecar
# Starts a container a moment ahead of the rest. From then on `run` keeps it running.
sidecar() {
  pod_sidecars=("$1" "${pod_sidecars[@]}")
  start "$1"
  sleep 1
}
# jobglot: end sidecar 45b7a4bf

# jobglot: begin export_files
# export_files PREFIX FOLDER: exports a variable for each file, and adds its name to pod_names.
# Those of pod_kept keep the submitter's values.
export_files() {
  local pod_file pod_variable pod_value
  for pod_file in "$2"/*; do
    [[ -f $pod_file ]] || continue
    pod_variable=$1${pod_file##*/}
    if [[ ! $pod_variable =~ ^[A-Za-z_][A-Za-z0-9_]*$ ]]; then
      echo "$pod_file: skipped, as a shell cannot export that name" >&2
    elif [[ ${pod_kept-} != *" $pod_variable "* || ! -v $pod_variable ]]; then
      pod_value=$(cat "$pod_file" && echo .) || exit
      export "$pod_variable=${pod_value%.}"
      pod_names+=("$pod_variable")
    fi
  done
}
# jobglot: end export_files 94b449eb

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

# jobglot: notes a8ba95e2
#: init=first
init_first() {
  exec podman run --rm --name="${HOSTNAME}-$$-${FUNCNAME[0]}" --network=host --http-proxy=false --entrypoint= \
    -- example.com/app:1 /bin/sh -c '# jobglot: begin run_script
script=$(mktemp) && printf %s "$1" >"$script" && chmod +x "$script" && shift && exec "$script" "$@"
# jobglot: end run_script 00b0303f
' jobglot-script '#!/usr/bin/env python3
print(1)
'
}

#: sidecar=proxy
sidecar_proxy() {
  exec podman run --rm --name="${HOSTNAME}-$$-${FUNCNAME[0]}" --network=host --http-proxy=false --entrypoint= \
    -- example.com/proxy:2 proxy
}

#: container=main
container_main() {
  pod_kept=' TOKEN '
  export_files '' "${SECRET_LOGIN}"  #: variables_from secret=login
  export MODE=fast
  export TOKEN="${TOKEN}"  #: secret=hub key=token
  exec podman run --rm --name="${HOSTNAME}-$$-${FUNCNAME[0]}" --network=host --http-proxy=false --entrypoint= \
    --workdir /app --tmpfs /app/.jobglot \
    "${pod_names[@]/#/--env=}" \
    --env=MODE --env=TOKEN \
    --mount "type=bind,src=${volume_data},dst=/data" \
    --mount "type=bind,src=${volume_settings},dst=/etc/app,ro" \
    -- example.com/app:1 train \
    --epochs 3
}

replica_main() {
  supervise 30 25 0
  volume_data="${CLAIM_DATASETS}"  #: volume=data claim=datasets
  new_folder volume_settings  #: volume=settings config_map=settings
  put_file "${volume_settings}/app.conf" 0644 "level = 3

# a comment of the user's
"
  run init_first
  sidecar sidecar_proxy
  run container_main
}

retry 2 replica_main
