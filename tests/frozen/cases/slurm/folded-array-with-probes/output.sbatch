#!/bin/bash
#SBATCH --job-name=shards
#SBATCH --array=0-999%4

# jobglot: begin run_indices
# run_indices ELEMENTS SECONDS RANGE...: the array's ELEMENTS take the indices of the ranges in turn.
# Each runs this script once for each of its indices, for at most SECONDS unless that is 0.
run_indices() {
  [[ ${JOBGLOT_ONE_INDEX-} != "$SLURM_JOB_ID" ]] || return 0
  local range first last step indices index status failure=0 stopped=
  indices=$(for range in "${@:3}"; do
    IFS=-: read -r first last step <<<"$range"
    seq "$first" "${step:-1}" "${last:-$first}"
  done | sed -n "$((SLURM_ARRAY_TASK_ID + 1))~$1p")
  trap 'stopped=yes' TERM
  for index in $indices; do
    JOBGLOT_ONE_INDEX=$SLURM_JOB_ID SLURM_ARRAY_TASK_ID=$index \
      SLURM_JOB_NAME=$SLURM_JOB_NAME-$index timeout --kill-after=30 "$2" bash "$0"
    status=$?
    ((status == 0)) || { failure=$status; echo "index $index failed with status $status" >&2; }
    [[ -z $stopped ]] || exit "$((failure ? failure : 143))"
  done
  exit "$failure"
}
# jobglot: end run_indices 13b5c3ff
run_indices 1000 0 0-2999

# shellcheck disable=SC2154
# jobglot: begin stop_job
# Stops the job's other array elements or replicas.
stop_job() {
  if [[ ${SLURM_ARRAY_JOB_ID-} ]]; then
    scancel --quiet --state=PENDING "$SLURM_ARRAY_JOB_ID"
    squeue --noheader --array --jobs="$SLURM_ARRAY_JOB_ID" --format='%A %i' |
      awk -v own="$SLURM_JOB_ID" '$1 != own {print $2}' | xargs -r scancel --quiet
    # An element that runs several indices starts no further one.
    [[ -z ${JOBGLOT_ONE_INDEX-} ]] || scancel --quiet --batch --signal=TERM "$SLURM_JOB_ID"
  else
    trap '' TERM
    scancel --quiet --signal=TERM "$SLURM_JOB_ID"
  fi
}
# jobglot: end stop_job 0b1b3a3e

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
# jobglot: end supervise 3035bdc6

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

# jobglot: begin piped
# piped COMMAND...: like exec, but through pipes, since opening /dev/stdout would empty a log file.
piped() {
  exec 7> >(trap '' TERM INT; exec cat) && pod_copiers=($!)
  exec 8> >(trap '' TERM INT; exec cat >&2 7>&-) && pod_copiers+=($!)
  (trap - INT QUIT; exec "$@") <&0 >&7 2>&8 7>&- 8>&- &
  pod_pid=$! pod_end='' && exec 7>&- 8>&-
  #shellcheck disable=SC2064
  for pod_each in HUP INT USR1 USR2; do trap "kill -$pod_each $pod_pid" "$pod_each"; done
  #shellcheck disable=SC2154
  trap 'kill "$pod_pid" 2>/dev/null; : "${pod_end:=$((SECONDS + ${pod_grace:-25}))}"' TERM
  wait "$pod_pid"
  while kill -0 "$pod_pid" 2>/dev/null; do
    ((SECONDS < ${pod_end:-SECONDS + 1})) || kill -KILL "$pod_pid"
    sleep 0.2
  done
  for pod_each in {1..200}; do kill -0 "${pod_copiers[@]}" 2>/dev/null || break; sleep 0.05; done
  wait "$pod_pid"
  exit
}
# jobglot: end piped b4301fd8

# jobglot: begin apptainer
# fetch_image RUNTIME [OPTION...] IMAGE: pulls it once, and sets pod_image to its file, WORKDIR and HOME.
fetch_image() {
  local key found config user try=0 text='((\\.|[^"\\])*)"' directory=/ home
  [[ -w /dev/fuse ]] || export "${1^^}_UNSQUASH=1"
  key=pod_image_$(cksum <<<"$HOSTTYPE ${*: -1}" | tr -d ' ') && mapfile -t pod_image <<<"${!key-}"
  [[ ! -e ${pod_image[0]} ]] || return 0
  until found=$("$1" exec --compat --no-home --env-file=<(echo "echo \"\$${1^^}_IMAGE\"") "${@:2}" cat /etc/passwd 2>&1)
    pod_image[0]=$(grep -m1 ^/ <<<"$found"); do
    echo "$found" >&2 && ((++try < 4)) && sleep $((try * try)) || exit
  done
  config=$("$1" sif list "${pod_image[0]}" 2>&1 | awk '/JSON/ {print $1}' | xargs -rI{} "$1" sif dump {} "${pod_image[0]}")
  [[ ! $config =~ \"WorkingDir\":\"$text ]] || directory=${BASH_REMATCH[1]}
  [[ ! $config =~ \"User\":\"([^:\"]+) ]] || user=${BASH_REMATCH[1]}
  home=$(awk -F: -v user="${user:-0}" '$1 == user || $3 == user {print $6; exit}' <<<"$found")
  [[ ! $config =~ \"Env\":\[(\"$text,)*\"HOME=$text ]] || home=${BASH_REMATCH[4]}
  export "$key=$(printf '%s\n%b\n%b' "${pod_image[0]}" "${directory:-/}" "${home:-/}")" && mapfile -t pod_image <<<"${!key}"
}

# in_image RUNTIME run|exec [OPTION...] -- IMAGE [ARGUMENT...]: gives it a root that is written to disk.
in_image() {
  local call=("$1" "$2") options=() && shift 2
  # The runtime mounts nothing from a path that starts with /dev.
  while [[ $1 != -- ]]; do options+=("${1/src=\/dev\/shm/src=/proc/self/root/dev/shm}") && shift; done
  fetch_image "${call[0]}" "${options[@]}" "$2"
  pod_root=$(mktemp -d -p "${pod_scratch-}" jobglot.XXXXXXXX) && export "${call[0]^^}_TMPDIR=$pod_root" || exit
  trap 'chmod -R u+rwX "$pod_root"; rm -rf "$pod_root"' EXIT
  if ((EUID == 0)); then options+=(--overlay="$pod_root")
  elif unshare --user true; then options+=(--overlay="$pod_root" --userns)
  else options+=(--writable-tmpfs); fi
  [[ -z ${pod_hosts-} ]] || { echo "$pod_hosts" >"$pod_root/hosts" && options+=(--bind="$pod_root/hosts:/etc/hosts"); }
  piped "${call[@]}" --containall --no-init --no-umask --no-eval --no-mount=home,tmp,cwd \
    --pwd="${pod_image[1]}" --home="${pod_image[2]}" "${options[@]}" "${pod_image[0]}" "${@:3}"
}
# jobglot: end apptainer 7b438f10

# jobglot: begin localhost
# take_turn --exclusive|--shared NAMESPACE [SECONDS]: pods share their node's network, so those that
# may use localhost lock its namespace, or the node's, until they end.
take_turn() {
  local lock
  exec {lock}<"$2" || exit
  flock "$1" --nonblock "$lock" && return
  echo "jobglot: waiting for another pod on this node that uses localhost" >&2
  flock "$1" ${3:+"--wait=$3"} "$lock" && return
  echo "jobglot: this pod cannot have localhost to itself; run it on a node of its own" >&2
  exit 1
}

# need_ports PORT...: fails if another program would answer in place of the pod's own.
need_ports() {
  local port
  for port; do
    grep -qsE ":$(printf %04X "$port") 0+:0000 0A " /proc/net/tcp{,6} || continue
    echo "jobglot: another program on this node listens on port $port; run the pod on a node of its own" >&2
    exit 1
  done
}
# jobglot: end localhost 32eea984

# jobglot: begin name_pod
# name_pod NAME [HOSTS PEER...]: sets the pod's host name, and makes each peer's lead to its node.
name_pod() {
  local hosts host address
  #shellcheck disable=SC2034
  pod_name=$1 pod_hosts=$(</etc/hosts) pod_aliases=()
  (($# > 1)) || set -- "$1" "$HOSTNAME" "$1"
  IFS=, read -ra hosts <<<"$2" && shift 2
  for host in "${hosts[@]}"; do
    read -r address _ < <(getent ahosts "$host")
    pod_hosts+=$'\n'"${address:=127.0.0.1} $1" pod_aliases+=("$1:$address") && shift
  done
}
# jobglot: end name_pod 7d35c053

# jobglot: begin probes
# probe RUNTIME startup|liveness [SETTING=VALUE...] [-- COMMAND...]: watches the container that this
# shell is about to become, and stops it if the probe fails.
#shellcheck disable=SC2154
probe() {
  pod_self=$BASHPID pod_started=$pod_scratch/$pod_container.started
  rm -f "$pod_scratch/$pod_container".*
  [[ $2 == liveness ]] || pod_has_startup=yes
  (watch_container "$@" &)
}

watch_container() {
  local pod_runtime=$1 pod_kind=$2 pod_name=$HOSTNAME-$$-$pod_container pod_missed=0
  local pod_delay=0 pod_period=10 pod_timeout=1 pod_failures=3 pod_port='' pod_path=''
  shift 2
  while (($#)) && [[ $1 != -- ]]; do local "pod_$1" && shift; done
  until [[ $(process_of_container "$pod_self") ]]; do sleep 0.2; done
  sleep "$pod_delay"
  until [[ $pod_kind == startup || -z ${pod_has_startup-} || -e $pod_started ]]; do sleep 0.2; done
  while ((pod_missed++ < pod_failures)); do
    sleep "$pod_period"
    (check_container "${@:2}") &>/dev/null || continue
    [[ $pod_kind == liveness ]] || exec touch "$pod_started"
    pod_missed=0
  done
  echo "$pod_container: the $pod_kind probe failed" >&2
  if [[ $pod_runtime == podman ]]; then signal_container "$pod_name"; else kill "$pod_self"; fi
  sleep "$pod_grace"
  kill -KILL -- "-$pod_self"
}

# Prints nothing until the container runs.
process_of_container() {
  local child
  case $pod_runtime in
    none) echo "$1" ;;
    podman) signal_container "$pod_name" CONT && echo "$1" ;;
    pyxis) cat "$pod_scratch/$pod_container.pid" 2>/dev/null ;;
    *)
      [[ -e /proc/$1/root/.singularity.d && ! /proc/$1/ns/pid -ef /proc/$$/ns/pid ]] && echo "$1" && return
      for child in $(pgrep -P "$1"); do process_of_container "$child"; done
      ;;
  esac
}

#shellcheck disable=SC2154
check_container() {
  local pod_each pod_pid pod_as_user pod_limit=(timeout --signal=KILL "$pod_timeout")
  #shellcheck disable=SC2016
  (($#)) || exec "${pod_limit[@]}" bash -c 'exec 3<>"/dev/tcp/127.0.0.1/$0" || exit; [[ $1 ]] || exit 0
    printf "GET %s HTTP/1.1\r\nHost: 127.0.0.1:%s\r\nConnection: close\r\n\r\n" "$1" "$0" >&3
    read -r _ code _ <&3; [[ $code == [23]??* ]]' "$pod_port" "$pod_path"
  [[ $pod_runtime != podman ]] || exec "${pod_limit[@]}" podman exec "$pod_name" "$@"
  pod_pid=$(process_of_container "$pod_self" | head -n 1)
  [[ $pod_runtime != pyxis ]] || exec "${pod_limit[@]}" enroot exec "$pod_pid" "$@"
  [[ $pod_runtime != none ]] || exec "${pod_limit[@]}" "${pod_enter[@]}" env "${pod_env[@]}" "$@"
  # Apptainer cannot enter a running container. This script of the image sets the image's variables.
  [[ ! -e /proc/$pod_pid/root/bin/sh && ! -L /proc/$pod_pid/root/bin/sh ]] || set -- /.singularity.d/actions/exec "$@"
  ((EUID == 0)) || pod_as_user=yes
  pod_limit+=(nsenter --target="$pod_pid" ${pod_as_user:+--user --preserve-credentials} --mount --pid --ipc --root --wd)
  unset HOME
  for pod_each in "${!APPTAINERENV_@}" "${!SINGULARITYENV_@}"; do
    [[ $pod_each == *ENV_PATH ]] || export "${pod_each#*ENV_}=${!pod_each}"
  done
  exec env "${pod_env[@]}" "${pod_limit[@]}" "$@"
}

# await_start SIDECAR: waits until its startup probe has passed.
await_start() {
  until [[ -e $pod_scratch/$1.started ]]; do sleep 0.2 && revive_sidecars; done
}
# jobglot: end probes 53f9a595

# jobglot: begin sidecar
# Starts a container a moment ahead of the rest. From then on `run` keeps it running.
sidecar() {
  pod_sidecars=("$1" "${pod_sidecars[@]}")
  start "$1"
  sleep 1
}
# jobglot: end sidecar 45b7a4bf

# jobglot: begin retry_by_rules
# retry_by_rules LIMIT COMMAND...: runs the command again after a failure, as exit_rules and LIMIT allow.
retry_by_rules() {
  local pod_failures=0 pod_tries=0 pod_status pod_action pod_exits JOBGLOT_EXITS
  trap 'rm -f "$JOBGLOT_EXITS"; exit 143' TERM # Takes effect once the command has ended.
  while JOBGLOT_EXITS=$(mktemp -p /tmp) || exit; do
    ("${@:2}")
    pod_status=$? pod_action='' pod_exits=$(<"$JOBGLOT_EXITS")
    rm -f "$JOBGLOT_EXITS"
    ((pod_status)) || return 0
    exit_rules
    case $pod_action in
      ignore) ;;
      fail_element) return "$pod_status" ;;
      fail_job) [[ $(type -t stop_job) != function ]] || stop_job; return "$pod_status" ;;
      *) ((pod_failures++ < $1)) || return "$pod_status" ;;
    esac
    echo "exit status $pod_status; starting again, with $pod_failures of $1 retries used" >&2
    sleep $((++pod_tries < 10 ? pod_tries : 10))
  done
}

# on_exit ACTION any|CONTAINER,... in|not_in CODE...: the first rule that a failed container meets counts.
on_exit() {
  local name status found
  while read -r name status; do
    [[ " ${*:4} " == *" $status "* ]] && found='in' || found=not_in
    [[ $pod_action || $found != "$3" || ($2 != any && ,$2, != *,$name,*) ]] || pod_action=$1
  done <<<"${pod_exits:-replica $pod_status}"
}
# jobglot: end retry_by_rules a5a94632

# jobglot: begin images
pull_image() { fetch_image apptainer "$1"; }
# jobglot: end images 704ab2a8
pull_image docker://example.com/cache:1
pull_image docker://example.com/app:1

# jobglot: notes 0a0045a0
exit_rules() {
  on_exit fail_job any in 42
}

#: sidecar=cache
sidecar_cache() {
  export APPTAINERENV_JOB_COMPLETION_INDEX="${SLURM_ARRAY_TASK_ID:-0}"  #: fact=array_index
  probe apptainer startup port=6379
  in_image apptainer exec \
    --hostname="${pod_name}" \
    --mount="type=bind,src=${pod_shm},dst=/dev/shm" \
    -- docker://example.com/cache:1 serve
}

#: container=main
container_main() {
  export APPTAINERENV_JOB_COMPLETION_INDEX="${SLURM_ARRAY_TASK_ID:-0}"  #: fact=array_index
  export APPTAINERENV_JOBGLOT_ARRAY_INDEX="${SLURM_ARRAY_TASK_ID:-0}"  #: fact=array_index
  probe apptainer liveness -- alive
  in_image apptainer exec \
    --hostname="${pod_name}" \
    --mount="type=bind,src=${pod_shm},dst=/dev/shm" \
    -- docker://example.com/app:1 work localhost:6379
}

replica_main() {
  supervise 30 25 0
  # jobglot: begin pod
  take_turn --exclusive /proc/self/ns/net
  need_ports 6379
  name_pod "shards-${SLURM_ARRAY_TASK_ID:-0}"
  export APPTAINERENV_HOSTNAME="${pod_name}"
  new_folder pod_shm /dev/shm
  new_folder pod_scratch
  # jobglot: end pod c4f1d781
  sidecar sidecar_cache
  await_start sidecar_cache
  run container_main
}

retry_by_rules 1 replica_main
