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
  cat >"$_bin/$1" && chmod +x "$_bin/$1" && echo "$1() { '$_bin/$1' \"\$@\"; }" >>"$_bin/init"
}
