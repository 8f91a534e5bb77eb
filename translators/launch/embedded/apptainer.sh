# shellcheck shell=bash
# fetch_image RUNTIME [OPTION...] IMAGE: pulls it once, and sets pod_image to its file, WORKDIR and HOME.
fetch_image() {
  local key found config user try=0 text='((\\.|[^"\\])*)"' directory=/ home
  command -v "$1" >/dev/null || { echo "jobglot: $1 is not on the PATH; load it in the profile's setup" >&2 && exit 127; }
  [[ -w /dev/fuse ]] || export "${1^^}_UNSQUASH=1"
  key=pod_image_$(cksum <<<"$HOSTTYPE ${*: -1}" | tr -d ' ') && mapfile -t pod_image <<<"${!key-}"
  [[ ! -e ${pod_image[0]} ]] || return 0
  until found=$("$1" exec --compat --no-home --env-file=<(echo "echo \"\$${1^^}_IMAGE\"") "${@:2}" cat /etc/passwd 2>&1)
    pod_image[0]=$(grep -m1 ^/ <<<"$found"); do
    echo "$found" >&2 && ((++try < 4)) && sleep $((try * try)) || exit
  done
  config=$("$1" sif list "${pod_image[0]}" 2>&1 | awk '/JSON/ {print $1}' | xargs -rI{} "$1" sif dump {} "${pod_image[0]}")
  [[ ! $config =~ \"WorkingDir\":\"$text ]] || directory=${BASH_REMATCH[1]}
  [[ ! $config =~ \"User\":\"([^:\"]+) ]] || user=${BASH_REMATCH[1]}
  home=$(awk -F: -v user="${user:-0}" '$1 == user || $3 == user {print $6; exit}' <<<"$found")
  [[ ! $config =~ \"Env\":\[(\"$text,)*\"HOME=$text ]] || home=${BASH_REMATCH[4]}
  export "$key=$(printf '%s\n%b\n%b' "${pod_image[0]}" "${directory:-/}" "${home:-/}")" && mapfile -t pod_image <<<"${!key}"
}

# in_image RUNTIME run|exec [OPTION...] -- IMAGE [ARGUMENT...]: gives it a root that is written to disk.
in_image() {
  local call=("$1" --quiet "$2") options=() folder='' image && shift 2
  while [[ $1 != -- ]]; do
    # The runtime mounts nothing from a path that starts with /dev.
    if [[ $1 == --scratch && $2 == */.jobglot ]]; then folder=${2%/*} && shift; else options+=("${1/src=\/dev\/shm/src=/proc/self/root/dev/shm}"); fi
    shift
  done
  fetch_image "${call[0]}" "${options[@]}" "$2" && image=${pod_image[0]}
  pod_root=$(mktemp -d -p "${pod_scratch-}" jobglot.XXXXXXXX) && export "${call[0]^^}_TMPDIR=$pod_root" || exit
  trap 'chmod -R u+rwX "$pod_root"; rm -rf "$pod_root"' EXIT
  if ((EUID == 0)); then options+=(--overlay="$pod_root")
  elif ! unshare --user true; then options+=(--writable-tmpfs)
  else
    options+=(--overlay="$pod_root" --userns)
    # An image that must be unpacked goes into the upper layer, where a user can remove its folders.
    [[ -w /dev/fuse ]] || { "${call[@]:0:2}" build --sandbox "$pod_root/upper" "$image" && image=$pod_root/lower &&
      mkdir -p "$image/etc" && { cp -P "$pod_root"/upper/etc/{passwd,group} "$image/etc" 2>/dev/null || :; }; } || exit
  fi
  [[ -z ${pod_hosts-} ]] || { echo "$pod_hosts" >"$pod_root/hosts" && options+=(--bind="$pod_root/hosts:/etc/hosts"); }
  options=(--containall --no-init --no-umask --no-eval "--no-mount=home,tmp,cwd" --pwd="${pod_image[1]}" --home="${pod_image[2]}" "${options[@]}")
  # Where mkdir cannot make the working directory, a mount inside it does.
  [[ -z $folder ]] || { [[ ${options[*]} != *-tmpfs* ]] && "${call[@]:0:2}" exec "${options[@]}" --pwd=/ "$image" mkdir -p "$folder" &>/dev/null; } ||
    options+=(--scratch "$folder/.jobglot")
  piped "${call[@]}" "${options[@]}" "$image" "${@:3}"
}
