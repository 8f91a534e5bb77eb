# shellcheck shell=bash
# Stops the job's other array elements or replicas.
stop_job() {
  if [[ ${SLURM_ARRAY_JOB_ID-} ]]; then
    scancel --quiet --state=PENDING "$SLURM_ARRAY_JOB_ID"
    squeue --noheader --array --jobs="$SLURM_ARRAY_JOB_ID" --format='%A %i' |
      awk -v own="$SLURM_JOB_ID" '$1 != own {print $2}' | xargs -r scancel --quiet
    # An element that runs several indices starts no further one.
    [[ -z ${JOBGLOT_ONE_INDEX-} ]] || scancel --quiet --batch --signal=TERM "$SLURM_JOB_ID"
  else
    trap '' TERM
    scancel --quiet --signal=TERM "$SLURM_JOB_ID"
  fi
}
