# shellcheck shell=bash
# name_pod NAME [HOSTS PEER...]: sets the pod's host name, and makes each peer's lead to its node.
name_pod() {
  local hosts host address
  pod_name=${1//[^A-Za-z0-9.-]/-} pod_hosts=$(</etc/hosts) pod_aliases=()
  ((${#pod_name} < 64)) || pod_name=x${pod_name: -62}
  (($# > 1)) || set -- "$1" "$HOSTNAME" "$pod_name"
  IFS=, read -ra hosts <<<"$2" && shift 2
  for host in "${hosts[@]}"; do
    read -r address _ < <(getent ahosts "$host")
    pod_hosts+=$'\n'"${address:=127.0.0.1} $1" pod_aliases+=("$1:$address") && shift
  done
}
