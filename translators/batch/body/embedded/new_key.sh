# shellcheck shell=bash
# The replicas prove this key to each other.
JOBGLOT_KEY=$(od -An -N24 -tx1 /dev/urandom | tr -d ' \n') && export JOBGLOT_KEY || exit
