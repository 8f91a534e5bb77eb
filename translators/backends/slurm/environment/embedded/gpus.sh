# shellcheck shell=sh disable=SC2154,SC2155
export SLURM_JOB_GPUS="${CUDA_VISIBLE_DEVICES:-$(seq -s, 0 $((${SLURM_GPUS_ON_NODE:-0} - 1)))}"
export CUDA_VISIBLE_DEVICES="$SLURM_JOB_GPUS"
