#!/bin/sh
# shellcheck disable=SC2154,SC2034,SC2030,SC2031,SC2046,SC2163,SC3045
# Starts this replica's share of a step's tasks, and waits for them.
set -f
[ -z "${BASH-}" ] || export -n SHELLOPTS
fail() { echo "srun: error: $*" >&2; exit 1; }
count() { [ "$2" -gt 0 ] 2>/dev/null || fail "Invalid numeric value \"$2\" for --$1."; }
option() {
  case $1 in
    n | ntasks) count ntasks "$2" && _tasks=$2 ;;
    N | nodes) count nodes "${2%%-*}" && _nodes=${2%%-*} ;;
    ntasks-per-no* | tasks-per*) count ntasks-per-node "$2" && _per_node=$2 ;;
    w | nodel*) _only=$2 ;;
    x | exclude) _except=$2 ;;
    r | rel*) _skip=$2 ;;
    m | dist*) _order=$2 ;;
    het-group | pack-group) _groups=$2 ;;
    c | cpus-per-t*) export SLURM_CPUS_PER_TASK="$2" ;;
    gpus-per-t*) export SLURM_GPUS_PER_TASK="$2" && _gpus=${2##*:} ;;
    gres | gpus-per-n*) case $1:$2 in gres:none) _node_gpus=0 ;; gres:gpu* | gpus*) _node_gpus=${2%%,*} ;; esac ;;
    G | gpus) _step_gpus=$2 ;;
    overl*) _overlap=1 ;;
    J | job-name) export SLURM_JOB_NAME="$2" ;;
    D | chdir | container-workdir) cd "$2" || exit ;;
    i | input) case $2 in all | 0) ;; none) exec </dev/null ;; *) exec <"$2" || exit ;; esac ;;
    o | out*) _output=$2 ;;
    e | err*) _error=$2 ;;
    open-mode) _mode=$2 ;;
    l | lab*) _label=1 ;;
    K | kill*) _kill=${2:-1} ;;
    export) IFS=,; for _each in $2; do case $_each in *=*) export "$_each" ;; esac; done; unset IFS ;;
    multi* | test-only | V | version | help | usage) fail "the option $1 needs Slurm itself" ;;
  esac
}
# Lays one component's tasks out over its nodes, as evenly as Slurm does.
place() {
  _of=${SLURM_HET_SIZE:+_HET_GROUP_$1} _chosen='' _count=0 _at=-1 _left=,$_only, _node=0
  eval "_hosts=\$SLURM_JOB_NODELIST$_of _n=\${_tasks:-\$SLURM_NTASKS$_of}"
  for _host in $(echo "$_hosts" | tr , ' '); do
    [ $((_at += 1)) -ge "${_skip:-0}" ] || continue
    case ,$_except, in *,"$_host",*) continue ;; esac
    case $_left in ,,) ;; *,"$_host",*) _left=${_left%%,"$_host",*},${_left#*,"$_host",} ;; *) continue ;; esac
    _chosen="$_chosen $_at=$_host" _count=$((_count + 1))
  done
  [ "${_nodes:-1}" -le "${_tasks:-${_nodes:-1}}" ] || _nodes=$_tasks
  [ "${_nodes:-1}" -le "$_count" ] || fail "Only allocated $_count nodes asked for ${_nodes:-1}"
  _count=${_nodes:-$_count}
  [ "${_n:=$((_count * ${_per_node:-1}))}" -ge "$_count" ] || _count=$_n
  for _host in $_chosen; do
    [ "$_node" -lt "$_count" ] || break
    _share=$((_n / _count + (_node < _n % _count)))
    if [ "$1:${_host%%=*}" = "${JOBGLOT_GROUP:-0}:${JOBGLOT_RANK:-0}" ]; then
      _mine=$_share _run=$_command _name=${_host#*=} _id=$_all_nodes _first=$_all_tasks _stride=1
      case $_order in cyclic*) _first=$((_base + _node)) _stride=$_count ;; esac
    fi
    _names=$_names,${_host#*=} _shares=$_shares,$_share
    _node=$((_node + 1)) _all_nodes=$((_all_nodes + 1)) _all_tasks=$((_all_tasks + _share))
  done
  _base=$_all_tasks
}
log_file() {
  _rest=$(printf %s "$1" | sed 's|^none$|/dev/null|; s|%\([0-9]*\)J|%\1j.%s|g')
  while [ "${_rest#*%}" != "$_rest" ]; do
    printf %s "${_rest%%\%*}" && _rest=${_rest#*%} && _width=${_rest%%[!0-9]*} && _rest=${_rest#"$_width"}
    case $_rest in
      j*) _value=$SLURM_JOB_ID ;; s*) _value=$SLURM_STEP_ID ;; t*) _value=$SLURM_PROCID ;; n*) _value=$_id ;;
      A*) _value=${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID} ;; a*) _value=${SLURM_ARRAY_TASK_ID:-4294967294} ;;
      N*) _value=$_name ;; u*) _value=$USER ;; x*) _value=$SLURM_JOB_NAME ;; %*) _value=% ;;
      *) _value=%$_width${_rest%"${_rest#?}"} ;;
    esac
    case $_rest in [jstnAa]*) printf "%0${_width}d" "$_value" ;; *) printf %s "$_value" ;; esac
    _rest=${_rest#?}
  done
  printf %s "$_rest"
}
label() {
  trap '' TERM
  while IFS= read -r _line || [ -n "$_line" ]; do printf "%${#_last}d: %s\n" "$SLURM_PROCID" "$_line"; done
}
# The number in [gpu:][TYPE:]N.
gpus_in() { case ${1##*:} in '') echo 0 ;; *[!0-9]*) echo 1 ;; *) echo "${1##*:}" ;; esac; }
# take_gpus N: so many that no other step holds, or none. A link names each one's holder.
take_gpus() {
  _taken='' _links='' _lack=$1 _at=0
  for _gpu in $(echo "$SLURM_JOB_GPUS" | tr , ' '); do
    _link=${0%/*}/gpu.$((_at += 1))
    [ "$_lack" -gt 0 ] || break
    if _holder=$(readlink "$_link") && ! kill -0 "$_holder" 2>/dev/null; then rm -f "$_link"; fi
    [ -n "$_overlap" ] || { ln -s $$ "$_link" 2>/dev/null && _links="$_links $_at"; } || continue
    _taken=$_taken,$_gpu _lack=$((_lack - 1))
  done
  [ "$_lack" = 0 ] || { free_gpus && [ "$1" -le "$_at" ] && return 1; fail "The job has fewer than $1 GPUs on this node."; }
  export CUDA_VISIBLE_DEVICES="${_taken#,}" SLURM_GPUS_ON_NODE="$1"
}
free_gpus() { for _each in $_links; do rm -f "${0%/*}/gpu.$_each"; done; _links=''; }
signal_tasks() { kill -"$1" $(cat "$_step/pids") 2>/dev/null; }
# Sets _each to its status. A trapped signal ends a plain wait early.
await() { while wait "$1"; _each=$?; kill -0 "$1" 2>/dev/null; do :; done; }
# Every task gets all of the input, as it comes.
follow_input() { while kill -0 "$_reader"; do cat || return; sleep 0.1; done; cat; }

_all_nodes=0 _all_tasks=0 _base=0 _mine=0 _component=0 _word=0 _names='' _shares='' _pids='' _status=0 _step=0
_label=${SLURM_LABELIO-} _kill=${SLURM_KILL_BAD_EXIT-} _overlap=${SLURM_OVERLAP-}${SLURM_STEP_ID-} _gpus='' _node_gpus='' _step_gpus=''
while [ $# -gt 0 ]; do
  _tasks='' _nodes='' _per_node='' _only='' _except='' _skip='' _order='' _groups=$_component _command=''
  while case ${1-} in --) shift && false ;; -?*) ;; *) false ;; esac; do
    _flag=${1#-} && shift
    case $_flag in
      -*=*) _flag=${_flag#-} && option "${_flag%%=*}" "${_flag#*=}" ;;
      -lab* | -kill* | -overl* | -multi* | -test-only | -version | -help | -usage) option "${_flag#-}" ;;
      -exa* | -exclus* | -over* | -unb* | -verb* | -qui* | -pty | -pres* | -no-* | -contig* | -spread-* | -whole | \
        -use-min* | -disa* | -imm* | -interactive | -prop* | -resv* | -bcast | -compress | -send-libs | -nice | -x11 | \
        -oom-kill-step | -wait-for-children | -external-launcher | -stepmgr | -container-mount-home | \
        -container-remap-root | -container-writable | -container-readonly | -container-entrypoint*) ;;
      -*) option "${_flag#-}" "${1-}" && shift ;;
      *) while [ -n "$_flag" ]; do
           _letter=${_flag%"${_flag#?}"} _flag=${_flag#?}
           case $_letter in
             [luvEHOQsVXZ]) option "$_letter" ;;
             [KkI]) option "$_letter" "$_flag" && break ;;
             *) if [ -n "$_flag" ]; then option "$_letter" "$_flag"; else option "$_letter" "${1-}" && shift; fi && break ;;
           esac
         done ;;
    esac
  done
  [ "${1-}" != hostname ] || [ ! -x "${0%/*}/hostname" ] || { shift && _asks_name=1 && set -- "${0%/*}/hostname" "$@"; }
  # Unlike a shell, srun also looks in the working directory.
  command -v "${1-}" >/dev/null || [ ! -f "./${1-}" ] || { _program=./$1 && shift && set -- "$_program" "$@"; }
  while [ $# -gt 0 ] && [ "${SLURM_HET_SIZE:+$1}" != : ]; do
    eval "_word$_word=\$1" && _command="$_command \"\$_word$_word\"" _word=$((_word + 1)) && shift
  done
  [ -n "$_command" ] || fail "No command given to execute."
  for _range in $(echo "$_groups" | tr , ' '); do
    for _group in $(seq "${_range%-*}" "${_range#*-}"); do place "$_group"; done
  done
  [ $# = 0 ] || shift
  _component=$((_component + 1))
done
[ "$_component" -gt 0 ] || fail "No command given to execute."

# A script that captures the nodes' names or addresses needs all of them, on every replica.
# shellcheck disable=SC3013
if [ -n "${_asks_name-}" ] && ! [ "/proc/$$/fd/1" -ef "/proc/$JOBGLOT_BATCH_PID/fd/1" ]; then
  for _name in $(echo "$_names" | tr , ' '); do
    _shares=${_shares#,} && _share=${_shares%%,*} && _shares=${_shares#"$_share"}
    for _each in $(seq "$_share"); do (export SLURMD_NODENAME="$_name" && eval "$_command") || exit; done
  done
  exit
fi
until mkdir "${0%/*}/step.$_step" 2>/dev/null; do [ -d "${0%/*}/step.$_step" ] && _step=$((_step + 1)) || exit; done
[ "$_mine" -gt 0 ] || exit 0
export SLURM_STEP_ID="$_step" SLURM_STEPID="$_step" SLURM_NODEID="$_id" SLURMD_NODENAME="$_name"
export SLURM_NTASKS="$_all_tasks" SLURM_NPROCS="$_all_tasks" SLURM_STEP_NUM_TASKS="$_all_tasks"
export SLURM_NNODES="$_all_nodes" SLURM_STEP_NUM_NODES="$_all_nodes" SLURM_STEP_NODELIST="${_names#,}"
_shares=$(echo "${_shares#,}" | tr , '\n' | uniq -c | while read -r _n _share; do
  if [ "$_n" = 1 ]; then printf ,%s "$_share"; else printf ',%s(x%s)' "$_share" "$_n"; fi
done)
export SLURM_LAUNCH_NODE_IPADDR="${SLURM_JOB_NODELIST%%,*}" SLURM_SRUN_COMM_HOST="${SLURM_JOB_NODELIST%%,*}"
export SLURM_TASKS_PER_NODE="${_shares#,}" SLURM_STEP_TASKS_PER_NODE="${_shares#,}"
SLURM_GTIDS=$(seq -s, "$_first" "$_stride" $((_first + (_mine - 1) * _stride)))
_step=${0%/*}/step.$_step _last=$((_all_tasks - 1)) _logs='' _wanted='' _reader=''
[ -n "$_gpus$_node_gpus$_step_gpus" ] || _gpus=${SLURM_GPUS_PER_TASK##*:}
[ -z "$_step_gpus" ] || _wanted=$((($(gpus_in "$_step_gpus") + _all_nodes - 1) / _all_nodes))
[ -z "$_node_gpus" ] || _wanted=$(gpus_in "$_node_gpus")
if [ "${_gpus:-0}" = 0 ]; then _wanted=${_wanted:-$_gpus} _gpus=''; else _wanted=$((_mine * _gpus)); fi
if [ -n "$_wanted" ] && [ -n "${SLURM_JOB_GPUS-}" ]; then
  trap free_gpus EXIT
  until take_gpus "$_wanted"; do sleep 1; done
fi
exec 3<&0
[ "$_mine" = 1 ] || [ -c /dev/stdin ] || { : >"$_step/input"; cat <&3 >>"$_step/input" 2>/dev/null & _reader=$!; }
trap 'signal_tasks TERM' TERM INT
trap 'signal_tasks USR1' USR1
trap 'signal_tasks USR2' USR2
for SLURM_LOCALID in $(seq 0 $((_mine - 1))); do
  SLURM_PROCID=$((_first + SLURM_LOCALID * _stride)) _out=${_output:+$(log_file "$_output")} _err=${_error:+$(log_file "$_error")}
  for _log in "$_out" "$_err"; do
    case $_logs in *"<$_log>"*) ;; *) [ -z "$_log" ] || [ "${_mode-}" = append ] || : >"$_log"; _logs="$_logs<$_log>" ;; esac
  done
  _in=$_step/$SLURM_PROCID.in
  [ -z "$_reader" ] || { mkfifo "$_in" && { (exec <"$_step/input" >"$_in" 2>/dev/null 3<&- && follow_input) & }; }
  (
    trap : TERM
    [ -z "$_reader" ] || exec 3<"$_in"
    [ -z "$_out" ] || exec >>"$_out" 2>&1
    [ -z "$_err" ] || exec 2>>"$_err"
    [ -z "$_gpus" ] || CUDA_VISIBLE_DEVICES=$(echo "$CUDA_VISIBLE_DEVICES," |
      cut -d, -f$((SLURM_LOCALID * _gpus + 1))-$(((SLURM_LOCALID + 1) * _gpus)))
    if [ -n "${_label-}" ] && mkfifo "$_step/$SLURM_PROCID.out" "$_step/$SLURM_PROCID.err"; then
      label <"$_step/$SLURM_PROCID.out" &
      label <"$_step/$SLURM_PROCID.err" >&2 &
      eval "exec $JOBGLOT_WITH_SIGNALS $_run" <&3 3<&- >"$_step/$SLURM_PROCID.out" 2>"$_step/$SLURM_PROCID.err" &
    else
      eval "exec $JOBGLOT_WITH_SIGNALS $_run" <&3 3<&- &
    fi
    echo $! >>"$_step/pids"
    await $!
    [ "$_each" = 0 ] || echo "srun: error: $_name: task $SLURM_PROCID: Exited with exit code $_each" >&2
    [ "$_each" = 0 ] || [ "${_kill:-0}" = 0 ] || signal_tasks TERM
    wait
    exit "$_each"
  ) &
  _pids="$_pids $!"
done
for _pid in $_pids; do
  await "$_pid"
  [ "$_each" -le "$_status" ] || _status=$_each
done
[ -z "$_reader" ] || kill "$_reader" 2>/dev/null
rm -f "$_step/pids"
exit "$_status"
