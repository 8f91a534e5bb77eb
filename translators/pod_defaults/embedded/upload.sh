# shellcheck shell=sh
copy() {
  from=$1
  shift
  "$@" || { echo "the upload of $from failed" >&2; status=1; }
}
status=0
trap 'transfers; exit "$status"' TERM
: > "$1"
while :; do
  sleep 3600 &
  wait "$!"
done
