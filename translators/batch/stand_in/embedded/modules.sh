# shellcheck shell=sh disable=SC2016
_bin=$(mktemp -d) && ln -s module "$_bin/ml" || exit
printf '#!/bin/sh\necho "jobglot: skipped module $*: the image must provide this software" >&2\n' >"$_bin/module"
echo "for _name in module ml; do declare -F \$_name >/dev/null || eval \"\$_name() { '$_bin/ml' \\\"\\\$@\\\"; }\"; done; ${BASH_ENV:+. \"$BASH_ENV\"}" >"$_bin/init"
chmod +x "$_bin/module" && export PATH="$PATH:$_bin" BASH_ENV="$_bin/init"
