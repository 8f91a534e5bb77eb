# shellcheck shell=bash
# on_each_node FIRST COUNT STOP COMMAND...: runs the command on COUNT of the job's nodes from FIRST on,
# each with this standard input. If STOP is 1, the first failure stops the others.
on_each_node() {
  local i input nodes failure=0 pids=()
  input=$(cat)
  IFS=, read -ra nodes <<<"$JOBGLOT_BATCH_NODES"
  for ((i = 0; i < $2; i++)); do
    remote_shell "${nodes[$1 + i]}" env JOBGLOT_BATCH_RANK="$i" "${@:4}" <<<"$input" &
    pids+=($!)
  done
  trap 'kill "${pids[@]}" 2>/dev/null; exit 143' TERM
  while ((${#pids[@]})); do
    sleep 0.2
    for i in "${!pids[@]}"; do
      kill -0 "${pids[i]}" 2>/dev/null && continue
      wait "${pids[i]}" || failure=$((failure ? failure : $?))
      unset 'pids[i]'
    done
    ((failure == 0 || $3 == 0)) || kill "${pids[@]}" 2>/dev/null
  done
  return "$failure"
}
