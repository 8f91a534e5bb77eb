# shellcheck shell=sh disable=SC2034,SC2154
command -v ray >/dev/null || { echo "jobglot: there is no ray on the PATH" >&2; exit 127; }
eval "$prepare" || exit
case ${JOBGLOT_RAY_UNPROTECTED:-$(ray --version)} in *" "[01].* | *" 2."?.* | *" 2."[1-4]?.* | *" 2.5"[01].*)
  echo "jobglot: before 2.52, Ray lets whoever reaches its ports run code as you;" \
    "update it, or accept that with JOBGLOT_RAY_UNPROTECTED=1" >&2
  exit 1
esac
# Only this run knows its token. Several nodes take it from the manager: a key, or a random UID.
case ${workers:-1}:${JOBGLOT_KEY-}:$JOBGLOT_JOB_ID in
  0:*) RAY_AUTH_TOKEN=$(python3 -c 'import secrets; print(secrets.token_hex())') || exit ;;
  *::????????-????-????-????-????????????) RAY_AUTH_TOKEN=$JOBGLOT_JOB_ID ;;
  *) RAY_AUTH_TOKEN=${JOBGLOT_KEY:?set it to a random text that all nodes of this run share} ;;
esac
export RAY_AUTH_MODE=token RAY_AUTH_TOKEN
# Jobs may share a machine, so each has ports of its own, and a folder short enough for sockets.
# Workers use the path of the head, so all derive the same one, and no earlier run has had it.
key=$(echo "$RAY_AUTH_TOKEN ${JOBGLOT_ARRAY_INDEX:-0}" | cksum)
folder=${RAY_TMPDIR:-/tmp}/ray.${key%% *}
case $JOBGLOT_JOB_ID in [1-9]*[!0-9]*) ;; [1-9]*) key=$JOBGLOT_JOB_ID ;; esac
port=$((20000 + (${key%% *} + 101 * ${JOBGLOT_ARRAY_INDEX:-0}) % 2500 * 3))
mkdir -m 700 "$folder" 2>/dev/null || [ "$(find "$folder" -prune -type d -user "$(id -u)")" ] ||
  { echo "jobglot: cannot make $folder; set RAY_TMPDIR to another short path" >&2; exit 1; }
log=$(mktemp "$folder/start.XXXXXX") || exit
head=${JOBGLOT_ALL_HOSTS%%,*}
node='' client=''
trap 'trap "" TERM INT; kill $client $node 2>/dev/null; wait; rm -rf "$folder"' EXIT
answers() {
  python3 -c 'import socket, sys; socket.create_connection((sys.argv[1], sys.argv[2]), 5)' \
    "$1" "$port" 2>/dev/null
}
start_node() {
  eval "set -- \"\$@\" $options"
  # Left to choose their own ports, the agents get too little time to start on a busy node.
  for name in dashboard-agent-listen dashboard-agent-grpc runtime-env-agent metrics-export; do
    set -- "$@" "--$name-port=$(python3 -c 'import socket
print(socket.create_server(("", 0)).getsockname()[1])')"
  done
  # Nodes that share the folder would race for the names of their sockets.
  turn=0
  until mkdir "$folder/starting" 2>/dev/null || [ $((turn += 1)) -gt 300 ]; do sleep 1; done
  : >"$log"
  python3 -c "$reaper" ray start --block --disable-usage-stats --min-worker-port=0 \
    --max-worker-port=0 "$@" >"$log" 2>&1 &
  node=$!
  until grep -q 'Ray runtime started' "$log" || ! kill -0 "$node" 2>/dev/null; do sleep 1; done
  rmdir "$folder/starting" 2>/dev/null
  kill -0 "$node" 2>/dev/null
}
