# shellcheck shell=sh disable=SC2154,SC2034
_peers=$JOBGLOT_ALL_HOSTS _group=0 _from=1
while [ "$_group" -lt "$SLURM_HET_SIZE" ]; do
  eval "_to=\$((_from + SLURM_JOB_NUM_NODES_HET_GROUP_$_group - 1))"
  export "SLURM_JOB_NODELIST_HET_GROUP_$_group=$(echo "$_peers" | cut -d, -f"$_from-$_to")"
  export "SLURM_JOB_ID_HET_GROUP_$_group=$((SLURM_JOB_ID + _group))"
  _group=$((_group + 1)) _from=$((_to + 1))
done
SLURM_JOB_NODELIST=$SLURM_JOB_NODELIST_HET_GROUP_0 SLURM_JOB_NUM_NODES=$SLURM_JOB_NUM_NODES_HET_GROUP_0
