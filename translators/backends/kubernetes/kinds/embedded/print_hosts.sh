# shellcheck shell=sh disable=SC2154
# print_hosts FIRST COUNT BEFORE AFTER BETWEEN: prints some of the job's hosts, counted from 0.
print_hosts() (
  IFS=, position=0 between=
  for host in $JOBGLOT_ALL_HOSTS; do
    if [ "$position" -ge "$1" ] && [ "$position" -lt $(($1 + $2)) ]; then
      printf %s%s%s%s "$between" "$3" "$host" "$4"
      between=$5
    fi
    position=$((position + 1))
  done
)
