# shellcheck shell=sh
# A task starts in the folder of its caller, so the replicas that share a run's random key share one
# path. chmod fails if another user owns it.
jobglot_folder=${TMPDIR:-/tmp}/jobglot-${JOBGLOT_KEY:+$(echo "$JOBGLOT_KEY ${JOBGLOT_JOB_ID-} ${JOBGLOT_ARRAY_INDEX-}" | cksum | tr -cd 0-9)}
[ -n "${JOBGLOT_KEY-}" ] || jobglot_folder=$(mktemp -d "${jobglot_folder}XXXXXXXXXX") || exit
mkdir -p "$jobglot_folder" && chmod 700 "$jobglot_folder" && cd "$jobglot_folder" || exit
