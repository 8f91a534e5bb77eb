#!/bin/bash
# Makes a stand-in for debian:bookworm-slim from the mirrors that apt uses here, unless it is there.
# It needs the variables of `testbed.sh env containers`.
set -euo pipefail

image=docker.io/library/debian:bookworm-slim
if buildah inspect --type image $image >/dev/null 2>&1; then exit; fi

sources() { apt-get indextargets --format "$@" 'Origin: Debian' 'Created-By: Packages' | sort -u; }

draft=$(buildah from scratch)
trap 'buildah rm "$draft"' EXIT
root=$(buildah mount "$draft")
# shellcheck disable=SC2016  # apt expands these.
{
  debootstrap --variant=minbase bookworm "$root" "$(sources '$(REPO_URI)' 'Codename: bookworm' | head -n 1)"
  sources 'deb $(REPO_URI) $(RELEASE) $(COMPONENT)' >"$root/etc/apt/sources.list"
}
rm "$root"/var/cache/apt/archives/*.deb
echo force-unsafe-io >"$root/etc/dpkg/dpkg.cfg.d/no-sync"
# Only with this machine's compiler and headers can a build in the image use this machine's ccache.
dpkg-query --show --showformat 'Package: ${Package}\nPin: version ${Version}\nPin-Priority: 990\n\n' \
  >"$root/etc/apt/preferences.d/host"
buildah commit --quiet "$draft" $image
