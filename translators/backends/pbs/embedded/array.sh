# shellcheck shell=sh disable=SC2154
export PBS_ARRAY_INDEX="$_index" PBS_ARRAYID="$_index" PBS_ARRAY_ID="${_id}[].jobglot"
