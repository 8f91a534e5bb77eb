# shellcheck shell=sh
inherit='' shell=yes folder=$SGE_CWD_PATH variables=''
while :; do
  case $1 in
    -inherit) inherit=yes ;;
    -cwd) folder=$PWD ;;
    -wd) folder=$2 && shift ;;
    -v) variables="$variables,$2" && shift ;;
    -noshell) shell='' ;;
    -nostdin) exec </dev/null ;;
    -V | -verbose) ;;
    *) break ;;
  esac
  shift
done
[ -n "$inherit" ] || { echo "qrsh: only -inherit, which runs a command on a node of this job, is provided" >&2 && exit 1; }
host=$1 && shift && cd "$folder" || exit
[ -z "$shell" ] || set -- sh -c "$*"
set -f && IFS=,
for each in $variables; do
  case $each in *=*) set -- env "$each" "$@" ;; esac
done
exec jobglot-rsh "$host" "$@"
