# shellcheck shell=bash
# run_indices ELEMENTS SECONDS RANGE...: the array's ELEMENTS take the indices of the ranges in turn.
# Each runs this script once for each of its indices, for at most SECONDS unless that is 0.
run_indices() {
  [[ ${JOBGLOT_ONE_INDEX-} != "$SLURM_JOB_ID" ]] || return 0
  local range first last step indices index status failure=0 stopped=
  indices=$(for range in "${@:3}"; do
    IFS=-: read -r first last step <<<"$range"
    seq "$first" "${step:-1}" "${last:-$first}"
  done | sed -n "$((SLURM_ARRAY_TASK_ID + 1))~$1p")
  trap 'stopped=yes' TERM
  for index in $indices; do
    JOBGLOT_ONE_INDEX=$SLURM_JOB_ID SLURM_ARRAY_TASK_ID=$index \
      SLURM_JOB_NAME=$SLURM_JOB_NAME-$index timeout --kill-after=30 "$2" bash "$0"
    status=$?
    ((status == 0)) || { failure=$status; echo "index $index failed with status $status" >&2; }
    [[ -z $stopped ]] || exit "$((failure ? failure : 143))"
  done
  exit "$failure"
}
