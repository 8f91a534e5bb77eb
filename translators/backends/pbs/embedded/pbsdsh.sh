# shellcheck shell=sh
copies='' only='' host='' unique='' serial='' task=0 node=-1 last='' pids='' status=0
while getopts c:n:h:e:osuvE option; do
  case $option in
    c) copies=$OPTARG ;; n) only=$OPTARG ;; h) host=$OPTARG unique=1 ;; u) unique=1 ;; s) serial=1 ;; '?') exit 2 ;; *) ;;
  esac
done
shift $((OPTIND - 1))
cd "${HOME:-/}" 2>/dev/null || cd / || exit
slots=$(for _ in $(seq "${copies:-1}"); do cat "$PBS_NODEFILE"; done | sed "${copies:-$}q")
for each in $slots; do
  if [ "$each" = "$last" ]; then again=$unique; else again='' node=$((node + 1)); fi
  last=$each task=$((task + 1))
  if [ -n "$again" ] || [ "${only:-$((task - 1))}" != $((task - 1)) ] || [ "${host:-$each}" != "$each" ]; then continue; fi
  jobglot-rsh "$each" env PBS_VNODENUM=$((task - 1)) PBS_NODENUM="$node" PBS_TASKNUM=$((task + 1)) "$@" </dev/null &
  if [ -n "$serial" ]; then wait $! || status=$?; else pids="$pids $!"; fi
done
[ -n "$pids$serial" ] || { echo "pbsdsh: the job has no such node" >&2 && exit 1; }
for pid in $pids; do wait "$pid" || status=$?; done
exit "$status"
