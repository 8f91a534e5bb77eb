# shellcheck shell=sh
hosts='' shell=yes task=0 pids='' status=0
while :; do
  case $1 in
    -z) hosts=$2 && shift ;;
    -u) hosts=$(cat "$2") && shift || exit ;;
    -no-shell) shell='' ;;
    -n) exec </dev/null ;;
    -use-login-shell) ;;
    *) break ;;
  esac
  shift
done
if [ -z "$hosts" ] && grep -qxF -e "$1" "$LSB_DJOB_HOSTFILE"; then hosts=$1 && shift; fi
[ -z "$shell" ] || set -- sh -c "$*"
exec 3<&0
for host in ${hosts:-$LSB_HOSTS}; do
  task=$((task + 1))
  jobglot-rsh "$host" env LSF_PM_TASKID="$task" "$@" <&3 &
  pids="$pids $!"
  exec 3</dev/null
done
for pid in $pids; do wait "$pid" || status=$?; done
exit "$status"
