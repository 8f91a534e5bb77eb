# shellcheck shell=sh disable=SC2046
# As on Slurm, a stop reaches every process and gives each time to end, and none outlives the script.
trap '_patience=-1; if [ $$ = 1 ]; then kill -TERM -1; else kill $!; fi' TERM INT
$(env --default-signal true 2>/dev/null && echo env --default-signal=INT,QUIT nice -n0) "$@" &
while wait $!; _status=$?; kill -0 $! 2>/dev/null; do :; done
exec >/dev/null 2>&1; [ $$ = 1 ] || exit $_status; [ -n "${_patience-}" ] || { _patience=50 && kill -TERM -1; }
while kill -0 -1 && [ $((_patience -= 1)) != 0 ]; do sleep 0.1; done; exit $_status
