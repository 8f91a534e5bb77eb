# shellcheck shell=bash
# A container outlives a podman that was killed.
remove_container() { podman rm --force --ignore --time=0 "$1" >/dev/null; }
