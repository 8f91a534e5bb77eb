# shellcheck shell=sh
copy() {
  from=$1
  shift
  "$@" || { echo "the upload of $from failed" >&2; status=1; }
}
upload() {
  status=0
  [ -e "$1/stored" ] || transfers
  [ "$status" -ne 0 ] || true > "$1/stored"
}
trap 'upload "$1"; exit "$status"' TERM
true > "$1/ready"
while :; do
  if [ -e "$1/asked" ]; then upload "$1"; rm -f "$1/asked"; fi
  sleep 1 &
  wait "$!"
done
