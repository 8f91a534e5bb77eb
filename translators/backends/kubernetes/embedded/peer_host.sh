# shellcheck shell=sh disable=SC2154
# The host of the replica with this rank, in place of the DNS name of its pod.
peer_host() { echo "$JOBGLOT_HOSTS" | cut -d, -f"$(($1 + 1))"; }
