# shellcheck shell=bash
# in_pyxis srun OPTION... -- COMMAND...: joins the lists, of which Slurm would pass on only the last.
in_pyxis() {
  local pod_call=() pod_list='' pod_directory=.
  local pod_mounts=umount:/tmp:nofail+silent,${pod_shm:-tmpfs}:/dev/shm${pod_scratch:+,$pod_scratch:/.jobglot}
  while [[ $1 != -- ]]; do
    case $1 in
      --container-mounts=*) pod_mounts+=,${1#*=} ;;
      --container-env=*) pod_list+=${pod_list:+,}${1#*=} ;;
      --container-workdir=*) pod_directory=${1#*=} ;;
      *) pod_call+=("$1") ;;
    esac
    shift
  done
  # In the container: undoes the ranks that Pyxis sets for PyTorch, and the rc.local with which it
  # keeps Enroot's /etc/rc from running the entrypoint.
  #shellcheck disable=SC2016
  exec "${pod_call[@]}" --container-mounts="$pod_mounts" ${pod_list:+"--container-env=$pod_list"} -- /bin/sh -c '
    unset RANK LOCAL_RANK
    for pod_each in "$1" "$2"; do [ -z "$pod_each" ] || export "$pod_each"; done
    mkdir -p "$3" && cd "$3" && export pod_directory="$PWD" || exit
    { read -r pod_each </etc/rc.local; } 2>/dev/null
    [ "$pod_each" != "exec \"\$@\"" ] || echo "cd \"\$pod_directory\"" >/etc/rc.local
    [ ! -d /.jobglot ] || echo $$ >"/.jobglot/$0.pid"
    shift 3 && exec "$@"' "${pod_container:-main}" "${RANK+RANK=$RANK}" "${LOCAL_RANK+LOCAL_RANK=$LOCAL_RANK}" \
    "$pod_directory" "${@:2}"
}
