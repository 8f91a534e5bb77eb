# shellcheck shell=bash disable=SC2034,SC2154  # Variables are shared with testbed.sh.
# The cluster of ray.sh, which kills workers once its node uses 2.4 GiB.
# shellcheck source=/dev/null
source "$managers/ray.sh"
netns=job-limits pkg=$TESTBED_DIR/pkg/ray ports=() memory=6G
