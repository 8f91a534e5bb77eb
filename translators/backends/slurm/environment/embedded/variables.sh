# shellcheck shell=sh disable=SC2154,SC2155
# Slurm's environment, rebuilt by Jobglot.
export SLURM_JOB_ID="1$(printf %s "$JOBGLOT_JOB_ID" | tr -cd 0-9 | cut -c1-6)"
export SLURM_JOB_NODELIST="$(uname -n)" SLURM_JOB_NUM_NODES=1
export SLURM_SUBMIT_DIR="$PWD" SLURM_SUBMIT_HOST="$SLURM_JOB_NODELIST" ENVIRONMENT=BATCH
export SLURM_JOB_UID="$(id -u)" SLURM_JOB_GID="$(id -g)" SLURM_JOB_USER="$(id -un 2>/dev/null || id -u)"
export USER="${USER:-$SLURM_JOB_USER}" TMPDIR="${TMPDIR:-/tmp}"
export SLURM_PROCID=0 SLURM_LOCALID=0 SLURM_NODEID=0 SLURM_GTIDS=0 SLURM_TASK_PID=$$
