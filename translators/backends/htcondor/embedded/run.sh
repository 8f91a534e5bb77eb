# shellcheck shell=sh
# Runs the job's program with this standard input, and passes a request to stop on to it.
jobglot_run() {
  { "$@" <&3 3<&- & } 3<&0
  _child=$!
  trap 'kill "$_child"' TERM INT
  while wait "$_child"; _status=$?; kill -0 "$_child" 2>/dev/null; do :; done
  return "$_status"
}
