# shellcheck shell=bash disable=SC2154
# Sets pod_enter to a command that runs its arguments under the pod's host name, if the node allows.
name_on_node() {
  local as_user
  for as_user in '' yes; do
    #shellcheck disable=SC2016
    pod_enter=(unshare --uts --mount --propagation=slave ${as_user:+--map-current-user --keep-caps} bash -c '
      hostname "$0" && pod_file=$(mktemp -p /tmp) && echo "$1" >"$pod_file" && chmod 644 "$pod_file" || exit
      mount --bind "$pod_file" /etc/hosts && pod_bound=yes; rm "$pod_file"
      [[ $pod_bound ]] && HOSTNAME=$0 exec setpriv --inh-caps=-all --ambient-caps=-all -- "${@:2}"' "$pod_name" "$pod_hosts")
    "${pod_enter[@]}" true 2>/dev/null && return
  done
  pod_enter=()
  echo "jobglot: this node allows no user namespaces, so the host name cannot be $pod_name" >&2
  return 1
}
