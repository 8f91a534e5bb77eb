# shellcheck shell=sh
script=$(mktemp) && printf %s "$1" >"$script" && chmod +x "$script" && shift && exec "$script" "$@"
