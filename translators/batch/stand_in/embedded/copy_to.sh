# shellcheck shell=sh
# copy_to FILE FLAG: what is written to the pipe $_pipe reaches both FILE and this log.
copy_to() {
  mkdir -p -- "$(dirname -- "$1")" && tee "$2" -- "$1" </dev/null && _pipe=$(mktemp -u) && mkfifo "$_pipe" || exit
  (trap '' TERM && exec <"$_pipe" && rm "$_pipe" && exec tee -a -- "$1") &
}
