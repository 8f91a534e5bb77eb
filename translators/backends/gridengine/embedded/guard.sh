# shellcheck shell=sh disable=SC2154
# Grid Engine runs a job again that exits with 99, and holds one that exits with 100.
case ${JOBGLOT_GUARD-} in
  "$JOB_ID".*) ;;
  *)
    # A job that does mean to run again first sends this shell the signal URG.
    export JOBGLOT_GUARD="$JOB_ID.$$" && trap : HUP INT TERM USR1 USR2 XCPU XFSZ
    _meant='' && trap _meant=yes URG
    # The script runs again as a child, in a login shell if this is one, and even if it came on stdin.
    _script=$0 _login=$(head -c1 /proc/$$/cmdline 2>/dev/null | tr -cd -)
    [ -f "$_script" ] || _script=$JOB_SCRIPT
    "$_shell" ${_login:+-l} "$_script" "$@"
    _status=$?
    [ $_status = 99 ] || [ $_status = 100 ] && [ -z "$_meant" ] || exit $_status
    echo "jobglot: the job has failed with status $_status, which Grid Engine is given as 1" >&2 && exit 1
    ;;
esac
