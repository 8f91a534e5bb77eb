# shellcheck shell=bash
# A podman that is signalled together with its helpers may pass nothing on, or end too soon.
signal_container() { podman kill --signal=TERM "$1" >/dev/null 2>&1; }

# remove_container NAME SECONDS
remove_container() { podman rm --force --ignore --time=$(($2 > 0 ? $2 : 0)) "$1" >/dev/null; }
