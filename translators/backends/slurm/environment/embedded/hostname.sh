#!/bin/sh
# shellcheck disable=SC2154
# Names the node that Slurm would run this on: outside srun, the first.
case ${1-} in
  -i | -I | --ip-address | --all-ip-addresses)
    { getent ahosts "$SLURMD_NODENAME" || ping -c1 -W1 "$SLURMD_NODENAME"; } 2>/dev/null |
      sed -n '1{s/^PING [^(]*(//; s/[ )].*//; p;}' | grep . ;;
  *) echo "$SLURMD_NODENAME" ;;
esac
