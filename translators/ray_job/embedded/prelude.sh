# shellcheck shell=sh
# Ray's worker sets a thread count unless it was started with one.
(
  worker=$PPID
  grep -q ^ray:: "/proc/$worker/cmdline" || read -r _ _ _ worker _ <"/proc/$worker/stat"
  tr '\0' '\n' <"/proc/$worker/environ" | grep -q ^OMP_NUM_THREADS=
) 2>/dev/null || unset OMP_NUM_THREADS
# Opening /dev/stderr would empty the log file, so output goes through a pipe.
set -- "$(mktemp -u)" && mkfifo -m 600 "$1" && (trap '' TERM INT; cat <"$1" &) &&
  exec >"$1" 2>&1 && rm "$1" && shift || exit
