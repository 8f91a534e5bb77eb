#!/bin/bash
# usage: gather.sh ROOT PROGRAM...
# Fills ROOT with the programs and all that they need to run, taken from this Debian system.
set -euo pipefail

root=$1
programs=("${@:2}")
# Their code is compiled into the programs, so no library leads to them.
compiled_in=(libboost1.74-dev libcli11-dev grpc-proto golang-github-gogo-googleapis-dev musl-dev)

# take FILE...: copies each to the same path in ROOT, as a file even if it is a link.
take() {
  local file
  for file; do install -D --mode="$(stat --dereference --format=%a "$file")" "$file" "$root$file"; done
}

# /lib is a link to /usr/lib, and dpkg knows each file by only one of the two paths.
package_of() {
  local path
  path=$(realpath "$1")
  { dpkg-query --search "$path" 2>/dev/null || dpkg-query --search "${path#/usr}"; } | cut -d: -f1
}

install -d "$root"/{usr/bin,usr/lib/ssl,var/lib/dpkg/status.d}
install --strip "${programs[@]}" "$root/usr/bin"

loaded=$(ldd "${programs[@]}")
if grep 'not found' <<<"$loaded" >&2; then exit 1; fi
mapfile -t libraries < <(grep -oP '/\S+(?= \(0x)' <<<"$loaded" | sort -u)
take "${libraries[@]}"

# iconv loads its converters only when it needs one, so ldd does not list them.
libc=libc6:$(dpkg --print-architecture)
mapfile -t converters < <(dpkg-query --listfiles "$libc" | grep -E '/gconv/.*(\.so|modules|\.cache|\.conf)$')
take "${converters[@]}"

take /etc/ssl/certs/ca-certificates.crt /etc/os-release /etc/debian_version
ln -s /etc/ssl/certs/ca-certificates.crt "$root/usr/lib/ssl/cert.pem" # Where OpenSSL looks.
echo 'hosts: files dns' >"$root/etc/nsswitch.conf"
echo 'jobglot:x:65532:65532::/nonexistent:/usr/sbin/nologin' >"$root/etc/passwd"
echo 'jobglot:x:65532:' >"$root/etc/group"

# Each package's licence, and its record in the place where scanners look in an image without dpkg.
take /usr/share/common-licenses/*
packages=(ca-certificates "${compiled_in[@]}")
for library in "${libraries[@]}"; do packages+=("$(package_of "$library")"); done
for package in $(printf '%s\n' "${packages[@]}" | sort -u); do
  take "/usr/share/doc/$package/copyright"
  dpkg-query --status "$package" >"$root/var/lib/dpkg/status.d/$package"
done
