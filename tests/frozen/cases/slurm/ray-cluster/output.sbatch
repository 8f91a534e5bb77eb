#!/bin/bash
#SBATCH --job-name=tune
#SBATCH --no-requeue
#SBATCH hetjob
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1

# shellcheck disable=SC2016,SC2155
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

# jobglot: notes a7c066f1
#: group=head
#: container=head
container_head() {
  export APPTAINERENV_JOBGLOT_ALL_HOSTS="$(scontrol show hostnames "${SLURM_JOB_NODELIST_HET_GROUP_0},${SLURM_JOB_NODELIST_HET_GROUP_1}" | paste -sd,)"  #: fact=all_hosts
  export APPTAINERENV_JOBGLOT_JOB_ID="${SLURM_JOB_ID_HET_GROUP_0}"  #: fact=job_id
  exec apptainer exec --compat --no-home --pwd=/ \
    docker://rayproject/ray:2.54.0 /bin/sh -c '# Starts Ray'\''s head, and runs the arguments as its job.
readonly prepare='\'''\'' options=--num-gpus=0 \
  workers=2 request='\''{"runtime_env": {"pip": ["optuna"]}}'\'' \
  submit='\''
# jobglot: begin submit.py
import asyncio
import json
import os
import shlex
import sys
import time

import ray
from ray.job_submission import JobSubmissionClient

port, workers, request, *command = sys.argv[1:]
os.environ.update(no_proxy="*", RAY_ADDRESS=f"127.0.0.1:{port}")
deadline = time.time() + int(os.environ.get("JOBGLOT_RAY_WAIT", "600"))
with ray.init(logging_level="ERROR", log_to_driver=False):
    while (joined := sum(node["Alive"] for node in ray.nodes()) - 1) < int(workers):
        if time.time() > deadline:
            sys.exit(f"jobglot: only {joined} of {workers} Ray workers have joined")
        time.sleep(1)
os.environ["RAY_ADDRESS"] = f"http://127.0.0.1:{int(port) + 1}"
client = JobSubmissionClient(os.environ["RAY_ADDRESS"])
job = client.submit_job(entrypoint=shlex.join(command), **json.loads(request))


async def follow() -> None:
    async for text in client.tail_job_logs(job):
        print(text, end="", flush=True)

asyncio.run(follow())
while not (info := client.get_job_info(job)).status.is_terminal():
    time.sleep(1)
if info.status != "SUCCEEDED":
    status = getattr(info, "driver_exit_code", None) or f"jobglot: {info.message}"
    sys.exit(128 - status if isinstance(status, int) and status < 0 else status)
# jobglot: end submit.py 055257bb
'\''
# jobglot: begin ray_node
command -v ray >/dev/null || { echo "jobglot: there is no ray on the PATH" >&2; exit 127; }
eval "$prepare" || exit
# Jobs may share a machine, so each has ports of its own, and a folder short enough for sockets.
# Workers use the path of the head, so all derive the same one.
key=$(echo "$JOBGLOT_JOB_ID ${JOBGLOT_ARRAY_INDEX:-0}" | cksum)
folder=${RAY_TMPDIR:-/tmp}/ray.${key%% *}
case $JOBGLOT_JOB_ID in [1-9]*[!0-9]*) ;; [1-9]*) key=$JOBGLOT_JOB_ID ;; esac
port=$((20000 + (${key%% *} + 101 * ${JOBGLOT_ARRAY_INDEX:-0}) % 2500 * 3))
mkdir -m 700 "$folder" 2>/dev/null || [ "$(find "$folder" -prune -type d -user "$(id -u)")" ] ||
  { echo "jobglot: cannot make $folder; set RAY_TMPDIR to another short path" >&2; exit 1; }
log=$(mktemp "$folder/start.XXXXXX") || exit
head=${JOBGLOT_ALL_HOSTS%%,*}
node='\'''\'' client='\'''\''
trap '\''trap "" TERM INT; kill $client $node 2>/dev/null; wait; rm -rf "$folder"'\'' EXIT
answers() {
  python3 -c '\''import socket, sys; socket.create_connection((sys.argv[1], sys.argv[2]), 5)'\'' \
    "$1" "$port" 2>/dev/null
}
start_node() {
  eval "set -- \"\$@\" $options"
  # Left to choose their own ports, the agents get too little time to start on a busy node.
  for name in dashboard-agent-listen dashboard-agent-grpc runtime-env-agent metrics-export; do
    set -- "$@" "--$name-port=$(python3 -c '\''import socket
print(socket.create_server(("", 0)).getsockname()[1])'\'')"
  done
  # Nodes that share the folder would race for the names of their sockets.
  turn=0
  until mkdir "$folder/starting" 2>/dev/null || [ $((turn += 1)) -gt 300 ]; do sleep 1; done
  : >"$log"
  ray start --block --disable-usage-stats --min-worker-port=0 --max-worker-port=0 "$@" \
    >"$log" 2>&1 &
  node=$!
  until grep -q '\''Ray runtime started'\'' "$log" || ! kill -0 "$node" 2>/dev/null; do sleep 1; done
  rmdir "$folder/starting" 2>/dev/null
  kill -0 "$node" 2>/dev/null
}
# jobglot: end ray_node 9209c40f
# jobglot: begin ray_head
trap '\''exit 143'\'' TERM INT
! answers 127.0.0.1 || { echo "jobglot: port $port is in use; submit again" >&2; exit 1; }
address=$(python3 -c '\''import socket, sys
print(socket.gethostbyname(sys.argv[1]))'\'' "${head:-$(uname -n)}" 2>/dev/null)
attempt=1
until start_node --head --port="$port" --temp-dir="$folder" ${address:+"--node-ip-address=$address"} \
  --ray-client-server-port=$((port + 2)) --dashboard-host=127.0.0.1 --dashboard-port=$((port + 1)); do
  cat "$log" >&2
  [ $((attempt += 1)) -le 3 ] || exit 1
done
python3 -W ignore -c "$submit" "$port" "$workers" "$request" "$@" &
client=$!
wait "$client"
# jobglot: end ray_head b838a79d
' jobglot-wrapper python tune.py
}

replica_head() {
  supervise 30 25 0
  run container_head
}

group_head() {
  exec srun --het-group=0 --ntasks="${SLURM_JOB_NUM_NODES_HET_GROUP_0}" --ntasks-per-node=1 --export=ALL --kill-on-bad-exit=1 \
    bash <<<"$(declare -f); replica_head"
}

#: group=workers auxiliary
#: container=worker
container_worker() {
  export APPTAINERENV_JOBGLOT_RANK="${SLURM_NODEID}"  #: fact=rank
  export APPTAINERENV_JOBGLOT_SIZE="${SLURM_JOB_NUM_NODES_HET_GROUP_1}"  #: fact=size
  export APPTAINERENV_JOBGLOT_HOSTS="$(scontrol show hostnames "${SLURM_JOB_NODELIST_HET_GROUP_1}" | paste -sd,)"  #: fact=hosts
  export APPTAINERENV_JOBGLOT_ALL_HOSTS="$(scontrol show hostnames "${SLURM_JOB_NODELIST_HET_GROUP_0},${SLURM_JOB_NODELIST_HET_GROUP_1}" | paste -sd,)"  #: fact=all_hosts
  export APPTAINERENV_JOBGLOT_JOB_ID="${SLURM_JOB_ID_HET_GROUP_0}"  #: fact=job_id
  exec apptainer exec --compat --no-home --pwd=/ \
    docker://rayproject/ray:2.54.0 /bin/sh -c '# Joins the Ray cluster of the job'\''s first host.
readonly prepare='\''ulimit -c 0'\'' options=--num-gpus=0
# jobglot: begin ray_node
command -v ray >/dev/null || { echo "jobglot: there is no ray on the PATH" >&2; exit 127; }
eval "$prepare" || exit
# Jobs may share a machine, so each has ports of its own, and a folder short enough for sockets.
# Workers use the path of the head, so all derive the same one.
key=$(echo "$JOBGLOT_JOB_ID ${JOBGLOT_ARRAY_INDEX:-0}" | cksum)
folder=${RAY_TMPDIR:-/tmp}/ray.${key%% *}
case $JOBGLOT_JOB_ID in [1-9]*[!0-9]*) ;; [1-9]*) key=$JOBGLOT_JOB_ID ;; esac
port=$((20000 + (${key%% *} + 101 * ${JOBGLOT_ARRAY_INDEX:-0}) % 2500 * 3))
mkdir -m 700 "$folder" 2>/dev/null || [ "$(find "$folder" -prune -type d -user "$(id -u)")" ] ||
  { echo "jobglot: cannot make $folder; set RAY_TMPDIR to another short path" >&2; exit 1; }
log=$(mktemp "$folder/start.XXXXXX") || exit
head=${JOBGLOT_ALL_HOSTS%%,*}
node='\'''\'' client='\'''\''
trap '\''trap "" TERM INT; kill $client $node 2>/dev/null; wait; rm -rf "$folder"'\'' EXIT
answers() {
  python3 -c '\''import socket, sys; socket.create_connection((sys.argv[1], sys.argv[2]), 5)'\'' \
    "$1" "$port" 2>/dev/null
}
start_node() {
  eval "set -- \"\$@\" $options"
  # Left to choose their own ports, the agents get too little time to start on a busy node.
  for name in dashboard-agent-listen dashboard-agent-grpc runtime-env-agent metrics-export; do
    set -- "$@" "--$name-port=$(python3 -c '\''import socket
print(socket.create_server(("", 0)).getsockname()[1])'\'')"
  done
  # Nodes that share the folder would race for the names of their sockets.
  turn=0
  until mkdir "$folder/starting" 2>/dev/null || [ $((turn += 1)) -gt 300 ]; do sleep 1; done
  : >"$log"
  ray start --block --disable-usage-stats --min-worker-port=0 --max-worker-port=0 "$@" \
    >"$log" 2>&1 &
  node=$!
  until grep -q '\''Ray runtime started'\'' "$log" || ! kill -0 "$node" 2>/dev/null; do sleep 1; done
  rmdir "$folder/starting" 2>/dev/null
  kill -0 "$node" 2>/dev/null
}
# jobglot: end ray_node 9209c40f
# jobglot: begin ray_worker
trap '\''exit 0'\'' TERM INT
for attempt in 1 2 3; do
  deadline=$(($(date +%s) + ${JOBGLOT_RAY_WAIT:-600}))
  until answers "$head"; do
    [ "$(date +%s)" -lt "$deadline" ] || { echo "jobglot: no Ray at $head:$port" >&2; exit 1; }
    sleep 1
  done
  start_node --address="$head:$port"
  wait "$node" && exit
  node='\'''\''
  echo "jobglot: Ray'\''s worker failed, in attempt $attempt of 3:" >&2
  cat "$log" >&2
done
exit 1
# jobglot: end ray_worker 7d3ba3b2
' jobglot-wrapper
}

replica_workers() {
  supervise 30 25 0
  run container_worker
}

group_workers() {
  exec srun --het-group=1 --ntasks="${SLURM_JOB_NUM_NODES_HET_GROUP_1}" --ntasks-per-node=1 --export=ALL --kill-on-bad-exit=1 \
    bash <<<"$(declare -f); replica_workers"
}

run_groups 'group_head' 'group_workers'
