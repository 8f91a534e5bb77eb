# shellcheck shell=sh
# Runs the job's program with this standard input, and passes a request to stop on to it.
# A job that is stopped returns no files.
jobglot_run() {
  { "$@" <&3 3<&- & } 3<&0
  _child=$! _stopped=
  trap '_stopped=yes; kill "$_child" 2>/dev/null' TERM INT
  while wait "$_child"; _status=$?; kill -0 "$_child" 2>/dev/null; do :; done
  sleep 0.5 # For what the program leaves, such as its own tee, to end.
  [ -z "$_stopped" ] || exit $((_status ? _status : 143))
  return "$_status"
}
