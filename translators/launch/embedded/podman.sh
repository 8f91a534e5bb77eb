# shellcheck shell=bash
# remove_container NAME SECONDS: a container outlives its podman, and may not have been told to stop.
remove_container() { podman rm --force --ignore --time=$(($2 > 0 ? $2 : 0)) "$1" >/dev/null; }
