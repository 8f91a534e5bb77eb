# shellcheck shell=sh disable=SC2154
export SLURM_JOB_GPUS="${CUDA_VISIBLE_DEVICES:=$(seq -s, 0 $((SLURM_GPUS_ON_NODE - 1)))}" CUDA_VISIBLE_DEVICES
