# shellcheck shell=bash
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
      wait "${working[i]}" || failure=$((failure ? failure : $?))
      unset 'working[i]'
    done
    for i in "${!auxiliary[@]}"; do
      kill -0 "${auxiliary[i]}" 2>/dev/null && continue
      wait "${auxiliary[i]}" || failure=$((failure ? failure : $?))
      unset 'auxiliary[i]'
    done
  done
  # This reaches the steps and not this shell. It is repeated for a step that was still starting.
  for pid in "${working[@]}" "${auxiliary[@]}"; do
    while kill -0 "$pid" 2>/dev/null; do
      ((ticks++ % 200)) || STOP_GROUP
      sleep 0.2
    done
  done
  return "$failure"
}
