#!/bin/sh
# shellcheck disable=SC2154
while case $1 in -*) ;; *) false ;; esac; do shift; done
case "$1 $2" in
  "show hostn"*) echo "${3:-$SLURM_JOB_NODELIST}" | tr , '\n' ;;
  "show hostl"*) echo "$3" ;;
  "show job"*) echo "JobId=$SLURM_JOB_ID JobName=$SLURM_JOB_NAME NumNodes=$SLURM_JOB_NUM_NODES NodeList=$SLURM_JOB_NODELIST" ;;
  *) echo "scontrol: error: '$*' needs Slurm itself" >&2 && exit 1 ;;
esac
