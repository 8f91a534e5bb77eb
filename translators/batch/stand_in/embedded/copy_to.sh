# shellcheck shell=sh
# copy_to FILE FLAG [COPIER]: what is written to the pipe $_pipe reaches both FILE and this log.
copy_to() {
  mkdir -p -- "$(dirname -- "$1")" && tee "$2" -- "$1" </dev/null && _pipe=$(mktemp -u) && mkfifo "$_pipe" || exit
  (trap '' TERM && exec <"$_pipe" && rm "$_pipe" && "${3:-tee}" -a -- "$1") &
  : "${_copier:=$!}" # It ends last, since the next one has its pipe for errors.
}
# The copies may be killed when this shell ends. What the job left running may hold them open.
await_copies() {
  exec >/dev/null 2>&1; _left=50; [ $$ != 1 ] || { _left=300 && kill -TERM -1; }
  while kill -0 "$_copier" && [ $((_left -= 1)) != 0 ]; do sleep 0.1; done
}
