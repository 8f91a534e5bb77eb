# shellcheck shell=sh
# Sets each variable that $2 names to this pod's index among those of $1, then runs the rest.
array_index() (
  position=$JOB_COMPLETION_INDEX count=0 IFS=,
  for range in $1; do
    position=$((position - count))
    case $range in *:*) ;; *-*) range=$range:1 ;; *) range=$range-$range:1 ;; esac
    first=${range%-*} last=${range#*-} step=${range#*:}
    count=$(((${last%:*} - first) / step + 1))
    [ "$position" -lt "$count" ] && break
  done
  echo $((first + position * step))
)
for jobglot_name in $2; do export "$jobglot_name=$(array_index "$1")"; done
shift 2
exec "$@"
