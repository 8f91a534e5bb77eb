# shellcheck shell=bash disable=SC2034,SC2154  # Variables are shared with testbed.sh.
apt=(bash-static buildah busybox-static debootstrap docker-registry mmdebstrap podman runc)
ports=(5000)

exports() {
  echo BUILDAH_ISOLATION=chroot
  echo "CONTAINERS_STORAGE_CONF=$state/storage.conf"
  echo "CONTAINERS_REGISTRIES_CONF=$state/registries.conf"
}

configure() {
  expose_inside "env CONTAINERS_CONF=$state/containers.conf $(exports | xargs)" /usr/bin/podman
  busybox_image "$state/busybox.tar"
  cat >registry.yaml <<EOF
version: 0.1
storage: {filesystem: {rootdirectory: "$state/registry"}}
http: {addr: "127.0.0.1:5000"}
EOF
  cat >storage.conf <<EOF
[storage]
driver = "vfs"
graphroot = "$state/storage"
runroot = "$state/run"
EOF
  cat >registries.conf <<EOF
unqualified-search-registries = ["localhost:5000"]
[[registry]]
location = "localhost:5000"
insecure = true
[[registry]]
prefix = "docker.io"
location = "localhost:5000"
insecure = true
EOF
  cat >containers.conf <<EOF
[containers]
default_ulimits = [] # Raising them needs CAP_SYS_RESOURCE.
netns = "host"
[engine]
cgroup_manager = "cgroupfs"
events_logger = "file"
runtime = "runc"
EOF
}

boot() {
  spawn registry docker-registry serve registry.yaml
  await curl -fsS http://127.0.0.1:5000/v2/
  "$bin/podman" load --input busybox.tar
  "$bin/podman" push localhost:5000/busybox:1
}
