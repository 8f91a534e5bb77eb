# shellcheck shell=bash disable=SC2034,SC2154  # Variables are shared with testbed.sh.
# The cluster of slurm.sh, which kills what uses more memory than it has asked for.
# shellcheck source=/dev/null
source "$managers/slurm.sh"
netns=job-limits tracking=cgroup confinement=cgroup
