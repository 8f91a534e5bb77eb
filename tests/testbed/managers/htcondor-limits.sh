# shellcheck shell=bash disable=SC2034,SC2154  # Variables are shared with testbed.sh.
# The pool of htcondor.sh, which holds what uses more memory than it has asked for.
# shellcheck source=/dev/null
source "$managers/htcondor.sh"
netns=job-limits pkg=$TESTBED_DIR/pkg/htcondor
policy='use POLICY : Hold_If_Memory_Exceeded
POLLING_INTERVAL = 1
PROCD_MAX_SNAPSHOT_INTERVAL = 1
STARTER_INITIAL_UPDATE_INTERVAL = 1
STARTER_UPDATE_INTERVAL = 1'
