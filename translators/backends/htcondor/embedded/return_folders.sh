# shellcheck shell=sh disable=SC2154
# Where HTCondor might have run the job in place, what it has written to folders goes back too.
jobglot_return_folders() {
  jobglot_list -mindepth 2 ! -path './.*' | sort - "$jobglot_tmp/inputs" "$jobglot_tmp/inputs" | uniq -u | cut -d' ' -f4- |
    while IFS= read -r _file; do
      mkdir -p -- "${_file%/*}" && cp -- "$_CONDOR_SCRATCH_DIR/$_file" "$_file" || exit
    done || _status=$((_status ? _status : 1))
}
