# shellcheck shell=sh disable=SC2034,SC2154
trap 'exit 143' TERM INT
! answers 127.0.0.1 || { echo "jobglot: port $port is in use; submit again" >&2; exit 1; }
address=$(python3 -c 'import socket, sys
print(socket.gethostbyname(sys.argv[1]))' "${head:-$(uname -n)}" 2>/dev/null)
attempt=1
until start_node --head --port="$port" --temp-dir="$folder" ${address:+"--node-ip-address=$address"} \
  --ray-client-server-port=$((port + 2)) --dashboard-host=127.0.0.1 --dashboard-port=$((port + 1)); do
  cat "$log" >&2
  [ $((attempt += 1)) -le 3 ] || exit 1
done
python3 -W ignore -c "$submit" "$port" "$workers" "$time_limit" "$request" "$@" &
client=$!
wait "$client"
