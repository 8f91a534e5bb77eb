# shellcheck shell=sh
# run_words FIRST COUNT WORD...: runs the command that is COUNT of the words, counted from 0.
run_words() {
  _left=$2
  shift $(($1 + 2))
  for _word; do
    shift
    [ "$_left" -le 0 ] || set -- "$@" "$_word"
    _left=$((_left - 1))
  done
  exec "$@"
}
