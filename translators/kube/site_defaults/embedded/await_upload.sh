# shellcheck shell=sh
# await_upload FOLDER NUMBER COUNT SECONDS COMMAND...: runs one of COUNT containers' commands.
# The last to succeed asks for the upload through FOLDER, and fails if that does.
await_upload() {
  trap 'again=1; kill "$!" 2>/dev/null' TERM
  { (shift 4 && exec "$@") <&3 3<&- & } 3<&0
  again=1
  while [ "$again" ]; do again=; wait "$!"; status=$?; done
  [ "$status" -eq 0 ] || exit "$status"
  true > "$1/ended-$2"
  n=$3
  while [ "$((n -= 1))" -ge 0 ]; do [ -e "$1/ended-$n" ] || exit 0; done
  true > "$1/asked"
  n=$4
  while [ -e "$1/asked" ] && [ "$((n -= 1))" -ge 0 ]; do sleep 1; done
  [ -e "$1/stored" ] || { echo "the upload failed; the uploader's log says why" >&2; exit 1; }
}
