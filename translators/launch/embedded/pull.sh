# shellcheck shell=bash
# pull COMMAND...: tries four times to fetch an image. These are not among the job's retries.
pull() {
  local try=0
  until "$@" </dev/null >/dev/null; do ((++try < 4)) && sleep $((try * try)) || exit; done
}
