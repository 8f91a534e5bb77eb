# shellcheck shell=bash
# take_turn --exclusive|--shared NAMESPACE [SECONDS]: pods share their node's network, so those that
# may use localhost lock its namespace, or the node's, until they end.
take_turn() {
  local lock
  exec {lock}<"$2" || exit
  flock "$1" --nonblock "$lock" && return
  echo "jobglot: waiting for another pod on this node that uses localhost" >&2
  flock "$1" ${3:+"--wait=$3"} "$lock" && return
  echo "jobglot: this pod cannot have localhost to itself; run it on a node of its own" >&2
  exit 1
}

# need_ports PORT...: fails if another program would answer in place of the pod's own.
need_ports() {
  local port
  for port; do
    grep -qsE ":$(printf %04X "$port") 0+:0000 0A " /proc/net/tcp{,6} || continue
    echo "jobglot: another program on this node listens on port $port; run the pod on a node of its own" >&2
    exit 1
  done
}
