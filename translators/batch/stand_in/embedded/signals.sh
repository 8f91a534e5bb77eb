# shellcheck shell=sh disable=SC2016,SC2046
# As on a batch manager, a stop reaches every process and gives each time to end, and none outlives the script.
# What it leaves, such as its own tee, has a second to end by itself.
# Of the shells, only bash lets a program in the background be interrupted.
exec $(command -v bash && echo --posix || echo /bin/sh) -c "_rest=${_copier-}"'
  _left=50; [ $$ != 1 ] || _rest=-1 _left=310
  trap "echo jobglot: the job is told to stop >&2; [ $$ = 1 ] && _left=-1 && kill -TERM -1 || kill \$!" TERM INT
  (trap - INT QUIT; exec ${BASH:+--} "$@") & while wait $!; _status=$?; kill -0 $! 2>/dev/null; do :; done
  exec >/dev/null 2>&1
  while kill -0 $_rest && [ $((_left -= 1)) != 0 ]; do [ $_left != 300 ] || kill -TERM -1; sleep 0.1; done; exit $_status' jobglot "$@"
