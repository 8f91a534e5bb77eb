# shellcheck shell=bash
# new_folder VARIABLE [PARENT]: names an empty folder, which any user of a container can write to,
# inside a private one that goes when this shell ends.
new_folder() {
  local private
  private=$(mktemp -d -p "${2-}" jobglot.XXXXXXXX) || exit
  pod_folders+=("$private")
  mkdir -m 777 "$private/volume" || exit
  printf -v "$1" %s "$private/volume"
}

remove_folder() {
  chmod -R u+rwX "$1" 2>/dev/null
  rm -rf "$1" || podman unshare rm -rf "$1" 2>/dev/null # Its containers have users of their own.
}
