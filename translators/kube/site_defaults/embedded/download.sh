# shellcheck shell=sh
copy() {
  mkdir -p "${1%/*}/" || exit
  shift
  "$@" || exit
}
trap 'echo "the download was stopped, or took too long" >&2; exit 1' TERM
if [ "$1" -gt 0 ]; then (sleep "$1" && kill "$$") & fi
transfers &
wait "$!"
