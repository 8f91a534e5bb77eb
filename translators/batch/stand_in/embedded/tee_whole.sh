# shellcheck shell=sh
# Like tee, for a file that other jobs append to. It empties the pipe at once, and so splits no line.
tee_whole() {
  { _part=$(mktemp) && exec 5>"$_part" && rm -f "$_part" && [ -f /dev/fd/5 ]; } || exec tee "$@"
  while dd bs=1024k count=1 of=/dev/fd/5 2>/dev/null; do
    [ -s /dev/fd/5 ] || return 0
    dd bs=1024k if=/dev/fd/5 2>/dev/null >>"$3" || echo "jobglot: cannot write to $3"
    cat /dev/fd/5
  done
  echo "jobglot: some output is lost here, since ${_part%/*} is full" | cat /dev/fd/5 - | tee "$@"
  exec tee "$@"
}
