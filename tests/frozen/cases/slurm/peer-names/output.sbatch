#!/bin/bash
#SBATCH --job-name=train
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --no-requeue

# shellcheck disable=SC2016,SC2155
# jobglot: notes 9691c7e1
#: container=main expand_references
container_main() {
  export APPTAINERENV_MASTER_ADDR=train-0.train
  export APPTAINERENV_PEERS=tcp://train-0.train.ml.svc.cluster.local:1,tcp://train-1.train:2
  export APPTAINERENV_COLLECTOR=train-0.train
  export APPTAINERENV_JOB_COMPLETION_INDEX="${SLURM_NODEID}"  #: fact=rank
  export APPTAINERENV_JOBGLOT_RANK="${SLURM_NODEID}"  #: fact=rank
  export APPTAINERENV_JOBGLOT_SIZE="${SLURM_JOB_NUM_NODES}"  #: fact=size
  export APPTAINERENV_JOBGLOT_HOSTS="$(scontrol show hostnames "${SLURM_JOB_NODELIST}" | paste -sd,)"  #: fact=hosts
  exec apptainer exec --compat --no-home --pwd=/ \
    docker://example.com/train:1 /bin/sh -c '# jobglot: begin peer_host
# The host of the replica with this rank, in place of the DNS name of its pod.
peer_host() { echo "$JOBGLOT_HOSTS" | cut -d, -f"$(($1 + 1))"; }
# jobglot: end peer_host 542886f1
export MASTER_ADDR="$(peer_host 0)"
export PEERS=tcp://"$(peer_host 0)":1,tcp://"$(peer_host 1)":2
exec "$@"
' jobglot-wrapper train --log-to "${APPTAINERENV_COLLECTOR}"
}

exec srun --ntasks="${SLURM_JOB_NUM_NODES}" --ntasks-per-node=1 --export=ALL --kill-on-bad-exit=1 \
    bash <<<"$(declare -f); container_main"
