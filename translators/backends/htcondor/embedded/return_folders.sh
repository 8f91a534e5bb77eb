# shellcheck shell=sh disable=SC2154
# Where HTCondor might have run the job in place, what it has written to folders goes back too.
jobglot_return_folders() {
  for _file in "$_CONDOR_SCRATCH_DIR"/*; do
    if [ ! -d "$_file" ] || [ -L "$_file" ]; then continue; fi
    case $_folders in *"<$_file>"*) find "$_file" -type f ! -newer "$jobglot_tmp/noted" -exec rm -f {} + ;; esac
    [ -z "$(find "$_file" -type f | head -n 1)" ] || cp -R -- "$_file" . || _status=$((_status ? _status : 1))
  done
}
