# shellcheck shell=bash
# retry_by_rules LIMIT COMMAND...: runs the command again after a failure, as exit_rules and LIMIT allow.
retry_by_rules() {
  local pod_failures=0 pod_tries=0 pod_status pod_action pod_exits JOBGLOT_EXITS
  trap 'rm -f "$JOBGLOT_EXITS"; exit 143' TERM # Takes effect once the command has ended.
  while JOBGLOT_EXITS=$(mktemp -p /tmp) || exit; do
    ("${@:2}")
    pod_status=$? pod_action='' pod_exits=$(<"$JOBGLOT_EXITS")
    rm -f "$JOBGLOT_EXITS"
    ((pod_status)) || return 0
    exit_rules
    case $pod_action in
      ignore) ;;
      fail_element) return "$pod_status" ;;
      fail_job) [[ $(type -t stop_job) != function ]] || stop_job; return "$pod_status" ;;
      *) ((pod_failures++ < $1)) || return "$pod_status" ;;
    esac
    echo "exit status $pod_status; starting again, with $pod_failures of $1 retries used" >&2
    sleep $((++pod_tries < 10 ? pod_tries : 10))
  done
}

# on_exit ACTION any|CONTAINER,... in|not_in CODE...: the first rule that a failed container meets counts.
on_exit() {
  local name status found
  while read -r name status; do
    [[ " ${*:4} " == *" $status "* ]] && found='in' || found=not_in
    [[ $pod_action || $found != "$3" || ($2 != any && ,$2, != *,$name,*) ]] || pod_action=$1
  done <<<"${pod_exits:-replica $pod_status}"
}
