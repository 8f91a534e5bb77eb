# shellcheck shell=bash
# Completion of jobglot and jobglotd for bash. support/completion.h describes __complete.

_jobglot() {
  local word line lines words=() unfinished=$2
  # Bash splits --flag=value in three.
  for word in "${COMP_WORDS[@]:0:COMP_CWORD}"; do
    [[ $word == = ]] || words+=("$word")
  done
  [[ $unfinished != = ]] || unfinished=
  local program=${words[0]/#\~\//$HOME/}
  mapfile -t lines < <("$program" __complete "${words[@]:1}" "$unfinished" 2>/dev/null)
  COMPREPLY=()
  case ${lines[0]} in
    files) compopt -o default ;;
    folders) compopt -o dirnames ;;
  esac
  for line in "${lines[@]:1}"; do
    [[ $line != "$unfinished"* ]] || COMPREPLY+=("${line%%$'\t'*}")
  done
}

complete -F _jobglot jobglot jobglotd
