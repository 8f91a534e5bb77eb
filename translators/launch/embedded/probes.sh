# shellcheck shell=bash disable=SC2154
# probe RUNTIME startup|liveness [SETTING=VALUE...] [-- COMMAND...]: watches the container that this
# shell is about to become, and stops it if the probe fails.
#shellcheck disable=SC2154
probe() {
  pod_self=$BASHPID pod_started=$pod_scratch/$pod_container.started
  rm -f "$pod_scratch/$pod_container".*
  [[ $2 == liveness ]] || pod_has_startup=yes
  (watch_container "$@" &)
}

watch_container() {
  local pod_runtime=$1 pod_kind=$2 pod_name=$HOSTNAME-$$-$pod_container pod_missed=0
  local pod_delay=0 pod_period=10 pod_timeout=1 pod_failures=3 pod_port='' pod_path=''
  shift 2
  while (($#)) && [[ $1 != -- ]]; do local "pod_$1" && shift; done
  until [[ $(process_of_container "$pod_self") ]]; do sleep 0.2; done
  sleep "$pod_delay"
  until [[ $pod_kind == startup || -z ${pod_has_startup-} || -e $pod_started ]]; do sleep 0.2; done
  while ((pod_missed++ < pod_failures)); do
    sleep "$pod_period"
    (check_container "${@:2}") &>/dev/null || continue
    [[ $pod_kind == liveness ]] || exec touch "$pod_started"
    pod_missed=0
  done
  echo "$pod_container: the $pod_kind probe failed" >&2
  if [[ $pod_runtime == podman ]]; then signal_container "$pod_name"; else kill "$pod_self"; fi
  sleep "$pod_grace"
  kill -KILL -- "-$pod_self"
}

# Prints nothing until the container runs.
process_of_container() {
  local child
  case $pod_runtime in
    none) echo "$1" ;;
    podman) signal_container "$pod_name" CONT && echo "$1" ;;
    pyxis) cat "$pod_scratch/$pod_container.pid" 2>/dev/null ;;
    *)
      [[ -e /proc/$1/root/.singularity.d && ! /proc/$1/ns/pid -ef /proc/$$/ns/pid ]] && echo "$1" && return
      for child in $(pgrep -P "$1"); do process_of_container "$child"; done
      ;;
  esac
}

#shellcheck disable=SC2154
check_container() {
  local pod_each pod_pid pod_as_user pod_limit=(timeout --signal=KILL "$pod_timeout")
  #shellcheck disable=SC2016
  (($#)) || exec "${pod_limit[@]}" bash -c 'exec 3<>"/dev/tcp/127.0.0.1/$0" || exit; [[ $1 ]] || exit 0
    printf "GET %s HTTP/1.1\r\nHost: 127.0.0.1:%s\r\nConnection: close\r\n\r\n" "$1" "$0" >&3
    read -r _ code _ <&3; [[ $code == [23]??* ]]' "$pod_port" "$pod_path"
  [[ $pod_runtime != podman ]] || exec "${pod_limit[@]}" podman exec "$pod_name" "$@"
  pod_pid=$(process_of_container "$pod_self" | head -n 1)
  [[ $pod_runtime != pyxis ]] || exec "${pod_limit[@]}" enroot exec "$pod_pid" "$@"
  [[ $pod_runtime != none ]] || exec "${pod_limit[@]}" "${pod_enter[@]}" env "${pod_env[@]}" "$@"
  # Apptainer cannot enter a running container. This script of the image sets the image's variables.
  [[ ! -e /proc/$pod_pid/root/bin/sh && ! -L /proc/$pod_pid/root/bin/sh ]] || set -- /.singularity.d/actions/exec "$@"
  ((EUID == 0)) || pod_as_user=yes
  pod_limit+=(nsenter --target="$pod_pid" ${pod_as_user:+--user --preserve-credentials} --mount --pid --ipc --root --wd)
  unset HOME
  for pod_each in "${!APPTAINERENV_@}" "${!SINGULARITYENV_@}"; do
    [[ $pod_each == *ENV_PATH ]] || export "${pod_each#*ENV_}=${!pod_each}"
  done
  exec env "${pod_env[@]}" "${pod_limit[@]}" "$@"
}

# await_start SIDECAR: waits until its startup probe has passed.
await_start() {
  until [[ -e $pod_scratch/$1.started ]]; do sleep 0.2 && revive_sidecars; done
}
