# shellcheck shell=sh disable=SC2154
trap 'exit 0' TERM INT
for attempt in 1 2 3; do
  deadline=$(($(date +%s) + ${JOBGLOT_RAY_WAIT:-600}))
  until answers "$head"; do
    [ "$(date +%s)" -lt "$deadline" ] || { echo "jobglot: no Ray at $head:$port" >&2; exit 1; }
    sleep 1
  done
  start_node --address="$head:$port"
  wait "$node" && exit
  node=''
  echo "jobglot: Ray's worker failed, in attempt $attempt of 3:" >&2
  cat "$log" >&2
done
exit 1
