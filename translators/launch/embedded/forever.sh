# shellcheck shell=bash
# forever COMMAND...: starts the command again whenever it ends.
forever() {
  trap 'exit 143' TERM # Takes effect once the command has ended.
  while true; do
    ("$@")
    echo "exit status $?; starting again" >&2
    sleep 2
  done
}
