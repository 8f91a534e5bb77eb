#!/bin/bash
# Puts the images shell:1, entry:1 and app:1 in the testbed's registry, unless they are there.
# It needs the variables of `testbed.sh env containers`.
set -euo pipefail

registry=localhost:5000
if curl -fs --noproxy '*' -o /dev/null http://127.0.0.1:5000/v2/app/tags/list; then exit; fi

publish() {
  buildah commit --quiet "$draft" "$registry/$1"
  buildah push --quiet "$registry/$1"
}

draft=$(buildah from --pull-never $registry/busybox:1)
trap 'buildah rm "$draft"' EXIT
root=$(buildah mount "$draft")
install /bin/bash-static "$root/bin/bash"
install -d "$root/usr"
ln -s ../bin "$root/usr/bin"
publish shell:1

buildah config --entrypoint '["/bin/printf", "OUT [%s]\\n"]' --cmd '["default"]' "$draft"
publish entry:1

install -D <(echo 'OUT main') "$root/app/main.txt"
install -D <(echo 'OUT model') "$root/home/app/.config/model"
install <(echo 'OUT baked') "$root/tmp/baked"
buildah config --entrypoint '[]' --cmd '[]' --workingdir /app --env HOME=/home/app "$draft"
publish app:1
