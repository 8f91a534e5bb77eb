# shellcheck shell=sh disable=SC2034,SC2154
SLURM_JOB_ID=1$(printf %s "$JOBGLOT_JOB_ID" | tr -cd 0-9 | cut -c1-6) SLURMD_NODENAME=$(uname -n)
