# shellcheck shell=sh
# A task starts in the folder of its caller, so this has one path on all replicas. chmod fails if
# another user owns it.
jobglot_folder=${TMPDIR:-/tmp}/jobglot-$(echo "${JOBGLOT_JOB_ID:-$(mktemp -u)} ${JOBGLOT_ARRAY_INDEX-}" | cksum | tr -cd 0-9)
mkdir -p "$jobglot_folder" && chmod 700 "$jobglot_folder" && cd "$jobglot_folder" || exit
