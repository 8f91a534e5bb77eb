# shellcheck shell=bash
# put_file PATH MODE CONTENT [base64]
put_file() {
  printf %s "$3" | if [[ ${4-} ]]; then base64 -d; else cat; fi |
    install -D -m "$2" /dev/stdin "$1" || exit
}
