# shellcheck shell=sh disable=SC2154,SC2155
export PBS_NP="$(grep -c . "$_slots")" PBS_NUM_NODES="$(uniq "$_slots" | grep -c .)" PBS_NUM_PPN="$(grep -cxF "$(head -n 1 "$_slots")" "$_slots")"
