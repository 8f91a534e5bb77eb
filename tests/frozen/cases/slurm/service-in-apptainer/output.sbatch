#!/bin/bash
#SBATCH --job-name=fit
#SBATCH --gres=gpu:1

# jobglot: begin forever
# forever COMMAND...: starts the command again whenever it ends.
forever() {
  trap 'exit 143' TERM # Takes effect once the command has ended.
  while true; do
    ("$@")
    echo "exit status $?; starting again" >&2
    sleep 2
  done
}
# jobglot: end forever 2fe395c7

# jobglot: notes 903bfcb4
#: container
[[ -z ${CUDA_VISIBLE_DEVICES+set} ]] || declare -x APPTAINERENV_CUDA_VISIBLE_DEVICES="${CUDA_VISIBLE_DEVICES}"
export APPTAINERENV_PORT=80
forever exec apptainer exec --compat --no-home --nv --pwd=/ \
  docker://example.com/app:1 serve
