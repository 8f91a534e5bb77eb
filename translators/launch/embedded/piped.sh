# shellcheck shell=bash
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
