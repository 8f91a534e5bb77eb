# shellcheck shell=bash
# export_files PREFIX FOLDER: exports a variable for each file, and adds its name to pod_names.
# Those of pod_kept keep the submitter's values.
export_files() {
  local pod_file pod_variable pod_value
  for pod_file in "$2"/*; do
    [[ -f $pod_file ]] || continue
    pod_variable=$1${pod_file##*/}
    if [[ ! $pod_variable =~ ^[A-Za-z_][A-Za-z0-9_]*$ ]]; then
      echo "$pod_file: skipped, as a shell cannot export that name" >&2
    elif [[ ${pod_kept-} != *" $pod_variable "* || ! -v $pod_variable ]]; then
      pod_value=$(cat "$pod_file" && echo .) || exit
      export "$pod_variable=${pod_value%.}"
      pod_names+=("$pod_variable")
    fi
  done
}
