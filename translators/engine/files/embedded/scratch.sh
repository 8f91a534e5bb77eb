# shellcheck shell=sh
# Tasks start in their caller's folder, so it has one path on all replicas. chmod fails if the
# folder is another user's.
jobglot_folder=${TMPDIR:-/tmp}/jobglot-$(echo "${JOBGLOT_JOB_ID:-$(mktemp -u)} ${JOBGLOT_ARRAY_INDEX-}" | cksum | tr -cd 0-9)
mkdir -p "$jobglot_folder" && chmod 700 "$jobglot_folder" && cd "$jobglot_folder" || exit
