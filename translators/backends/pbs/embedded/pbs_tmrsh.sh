# shellcheck shell=sh
[ "$1" != -n ] || shift
host=$1 && shift
while [ "$1" = -n ] || [ "$1" = -l ]; do
  if [ "$1" = -l ]; then shift 2; else shift; fi
done
exec jobglot-rsh "$host" sh -c "cd; $*" </dev/null
