#!/bin/bash
# Puts the image mpi-world:1 in the testbed's registry, unless it is there: Debian with Open MPI and
# MPICH, no sshd, and world.c as world.openmpi and world.mpich.
# It needs the variables of `testbed.sh env containers`, and both libraries' compilers.
set -euo pipefail

image=localhost:5000/mpi-world:1
if curl -fs --noproxy '*' -o /dev/null http://127.0.0.1:5000/v2/mpi-world/tags/list; then exit; fi

# shellcheck disable=SC2016  # apt expands it.
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Codename: bookworm' 'Origin: Debian' | sed -n 1p)
draft=$(buildah from scratch)
trap 'buildah rm "$draft"' EXIT
root=$(buildah mount "$draft")
mmdebstrap --quiet --variant=essential --include=mawk,mpich,openmpi-bin bookworm "$root" "$mirror"
for library in mpich openmpi; do
  "mpicc.$library" "$(dirname "$0")/world.c" -o "$root/usr/local/bin/world.$library"
done
buildah config --env PATH=/usr/local/bin:/usr/bin:/bin "$draft"
buildah commit --quiet "$draft" $image
buildah push --quiet $image
