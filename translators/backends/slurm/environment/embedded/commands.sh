# shellcheck shell=sh
_bin=$(mktemp -d) || exit
trap 'rm -rf "$_bin"' EXIT
# A login shell, or the script itself, may reset PATH, so shells also get each command as a function.
[ ! -f "${BASH_ENV-}" ] || echo "[ -z \"\${BASH-}\" ] || . '$BASH_ENV'" >"$_bin/init"
echo "case \$PATH in '$_bin':*) ;; *) PATH='$_bin':\$PATH ;; esac" >>"$_bin/init"
export PATH="$_bin:$PATH" BASH_ENV="$_bin/init" JOBGLOT_BATCH_PID=$$
# A shell starts a background command with SIGINT and SIGQUIT ignored, which only GNU's env can undo.
JOBGLOT_WITH_SIGNALS=$(env --default-signal nice -n0 true 2>/dev/null && echo env --default-signal=INT,QUIT nice -n0)
export JOBGLOT_WITH_SIGNALS
provide() {
  _other=$(command -v "$1")
  # Other shells drop the functions that bash exports.
  { _bash=$(command -v bash) && echo "#!$_bash -p"; cat; } >"$_bin/$1" && chmod +x "$_bin/$1" || return
  if [ "$1$_other" = srun ]; then
    # A function runs in a subshell, which would take the signals that are sent to $!.
    echo "alias srun='$_bin/srun'"
    echo "command_not_found_handle() { [ \"\$1\" != srun ] || { shift && exec '$_bin/srun' \"\$@\"; }"
    echo "echo \"\$1: command not found\" >&2; return 127; }"
  else
    echo "$1() { '$_bin/$1' \"\$@\"; }"
  fi >>"$_bin/init"
}
