# shellcheck shell=sh disable=SC2154,SC3013
# jobglot_fetch SOURCE [FOLDER]: copies an input into the scratch folder, or a folder in it.
jobglot_fetch() {
  mkdir -p -- "$_CONDOR_SCRATCH_DIR/${2-}" && case $1 in
    file://*) cp -RL -- "${1#file://}" "$_CONDOR_SCRATCH_DIR" ;;
    *://*) (cd "$_CONDOR_SCRATCH_DIR" && if command -v curl >/dev/null; then curl -fsSLO -- "$1"; else wget -q -- "$1"; fi) ;;
    */) cp -RL -- "$1." "$_CONDOR_SCRATCH_DIR/${2-}" ;;
    *) cp -RL -- "$1" "$_CONDOR_SCRATCH_DIR/${2-}" ;;
  esac || exit
}
# jobglot_return NAME DESTINATION: copies an output back. A missing one fails the job.
jobglot_return() {
  ! [ "$_CONDOR_SCRATCH_DIR/$1" -ef "$2" ] || return 0
  if [ -d "$_CONDOR_SCRATCH_DIR/$1" ]; then set -- "$1/." "$2" && mkdir -p -- "$2"; else mkdir -p -- "$(dirname -- "$2")"; fi
  cp -RL -- "$_CONDOR_SCRATCH_DIR/$1" "$2" || _status=$((_status ? _status : 1))
}
# The same for a file of a folder that is yet to go back, if the job has made it.
jobglot_remap() {
  [ -f "$_CONDOR_SCRATCH_DIR/$1" ] && jobglot_return "$@" || return 0
  # Behind a link, the file may not be the job's own.
  (cd -P "$_CONDOR_SCRATCH_DIR" && _own=$PWD && cd -P "./${1%/*}" && case $PWD in "$_own"/*) rm -f -- "${1##*/}" ;; esac)
}
# jobglot_list [TEST...]: a line for each file of the scratch folder, which changes with the file.
jobglot_list() { (cd "$_CONDOR_SCRATCH_DIR" && find . "$@" -type f -exec stat -c '%i %s %Y %n' {} +); }
# Notes the inputs as they are. They are dated back, so that a change within this second shows.
jobglot_note_inputs() {
  find "$_CONDOR_SCRATCH_DIR" -type f -exec touch -d "@$(($(date +%s) - 2))" {} +
  jobglot_list -mindepth 2 >"$jobglot_tmp/inputs"
  _inputs=$(find "$_CONDOR_SCRATCH_DIR" -maxdepth 1 -type f -exec stat -c '<%i %s %Y %n>' {} +)
}
# Without a list of outputs, the new and changed files of the scratch folder itself go back.
jobglot_return_new() {
  for _file in "$_CONDOR_SCRATCH_DIR"/* "$_CONDOR_SCRATCH_DIR"/.[!.]*; do
    [ -f "$_file" ] || continue
    _now=$(stat -c '<%i %s %Y %n>' "$_file") && case $_inputs in *"$_now"*) continue ;; esac
    for _each; do [ "${_each%%=*}" != "${_file##*/}" ] || { jobglot_return "${_file##*/}" "${_each#*=}" && continue 2; }; done
    jobglot_return "${_file##*/}" "${_file##*/}"
  done
}
