# shellcheck shell=sh disable=SC2016
# provide_ssh FOLDER: puts an ssh on the PATH that reaches the job's own hosts without sshd.
provide_ssh() {
  mkdir -p "$1" && printf '%s\n' '#!/bin/sh' 'for word; do case ,$JOBGLOT_ALL_HOSTS, in' \
    '*,"${word#*@}"[,.]*) exec jobglot-ssh "$@" ;; esac; done' \
    "exec $(command -v ssh || echo jobglot-ssh) \"\$@\"" >"$1/ssh" && chmod +x "$1/ssh" && PATH=$1:$PATH
}
