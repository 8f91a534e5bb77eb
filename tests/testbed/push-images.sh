#!/bin/bash
# Puts the images shell:1 and entry:1 in the testbed's registry, unless they are there.
# It needs the variables of `testbed.sh env containers`.
set -euo pipefail

registry=localhost:5000
if curl -fs --noproxy '*' -o /dev/null http://127.0.0.1:5000/v2/entry/tags/list; then exit; fi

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
