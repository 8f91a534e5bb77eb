# shellcheck shell=sh disable=SC2154
export PE_HOSTFILE="$jobglot_tmp/.pe_hostfile"
uniq -c "$_slots" | while read -r _count _host; do echo "$_host $_count $QUEUE@$_host UNDEFINED"; done >"$PE_HOSTFILE"
