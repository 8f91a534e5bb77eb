# shellcheck shell=bash disable=SC2034  # The variables are for ./dev, which sources this file.
# What each command of ./dev needs, and how it is installed.

# jobglot-run is built for this machine's architecture and for the other one.
if [[ $(uname -m) == aarch64 ]]; then
  other_architecture=amd64 other_cpu=x86_64
else
  other_architecture=arm64 other_cpu=aarch64
fi

build_packages=(
  musl-dev "g++-${other_cpu/_/-}-linux-gnu" xz-utils
  ccache clang-14 cmake g++ ninja-build pkgconf
  libabsl-dev libcli11-dev libsimdjson-dev libspdlog-dev libyaml-dev prometheus-cpp-dev
  libboost-dev libcurl4-openssl-dev libmimalloc-dev libssl-dev
  libgrpc++-dev libprotobuf-dev protobuf-compiler protobuf-compiler-grpc
  grpc-proto                        # health.proto
  golang-github-gogo-googleapis-dev # google/rpc/status.proto
)
unit_test_packages=(libbenchmark-dev libnghttp2-dev libgmock-dev libgtest-dev libyaml-cpp-dev)
python_test_packages=(
  golang-github-gogo-googleapis-dev grpc-proto libprotobuf-dev openssl protobuf-compiler
  python3-grpcio python3-protobuf python3-pytest python3-pytest-xdist python3-yaml
)
generator_packages=(libprotobuf-dev mypy-protobuf protobuf-compiler protobuf-compiler-grpc)
packaging_packages=(dpkg-dev file)
client_test_packages=(
  fish git jq python3-jsonschema python3-pip python3-setuptools python3-venv python3-wheel zsh
)
go_test_packages=(
  golang-go golang-google-grpc-dev golang-google-protobuf-dev protoc-gen-go protoc-gen-go-grpc
  golang-github-golang-protobuf-1-5-dev # Else gRPC gets 1.3, which panics on today's stubs.
)
runtime_test_packages=(
  gcc libmpich-dev libopenmpi-dev libpmi2-0-dev mpich openmpi-bin procps python3-mpi4py qemu-user
)
sanitizer_packages=(clang-14 libclang-rt-14-dev llvm-14 mold)
format_packages=(clang-format-14 git)
lint_packages=(clang-14 python3-flake8 python3-mypy python3-typeshed shellcheck)

# Debian's own, since only it sees the python3-* packages.
python=/usr/bin/python3
cache_dir=${XDG_CACHE_HOME:-$HOME/.cache}/jobglot

say() { echo "dev: $*" >&2; }
die() { say "$@" && exit 1; }

# skip WHAT: a gap that a developer may live with, and CI may not.
skip() {
  [[ ${CI:-} != true ]] || die "CI may not skip $1"
  say "skipping $1"
}

need_packages() {
  local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  if ! command -v apt-get >/dev/null; then
    say "this is not Debian; going on as if these were installed: $*"
    return
  fi
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "as root, run: apt-get install ${missing[*]}"
    apt=(sudo "${apt[@]}")
  fi
  say "installing ${missing[*]}"
  "${apt[@]}" update >&2 || say "could not refresh the package lists; trying those at hand"
  "${apt[@]}" -o DPkg::Lock::Timeout=600 install -y --no-install-recommends "${missing[@]}" >&2
}

# find_tool NAME [PACKAGE...]: puts a program that Debian lacks on the PATH, from conda-forge if need be.
find_tool() {
  local prefix=$cache_dir/tools/$1 packages=("${@:2}")
  command -v "$1" >/dev/null && return
  if [[ ! -x $prefix/bin/$1 ]] && command -v micromamba >/dev/null; then
    say "installing $1 from conda-forge"
    micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "${packages[@]:-$1}" >&2
  fi
  if [[ ! -x $prefix/bin/$1 ]]; then
    say "$1 is missing: put it on the PATH, or install micromamba and ./dev will fetch it"
    return 1
  fi
  PATH=$PATH:$prefix/bin
}

# find_promtool: puts it on the PATH. Its package is only unpacked, as installing starts a server.
find_promtool() {
  local prefix=$cache_dir/tools/promtool
  command -v promtool >/dev/null && return
  if [[ ! -x $prefix/usr/bin/promtool ]]; then
    say "unpacking promtool from Debian's prometheus"
    mkdir -p "$prefix" && (cd "$prefix" && apt-get -qq download prometheus >&2 &&
      dpkg-deb --extract prometheus_*.deb . && rm prometheus_*.deb) || return
  fi
  PATH=$PATH:$prefix/usr/bin
}

# find_musl: unpacks the other architecture's musl-dev where CMake looks for it. apt gets package
# lists of its own for this, so the system's architectures stay as they are.
find_musl() {
  local prefix=$cache_dir/tools/musl library=usr/lib/$other_cpu-linux-musl/libc.a work apt
  [[ ! -e /$library && ! -e $prefix/$library ]] || return 0
  command -v apt-get >/dev/null || die "unpack Debian's musl-dev for $other_architecture in $prefix"
  say "unpacking Debian's musl-dev for $other_architecture"
  mkdir -p "$cache_dir/tools"
  work=$(mktemp -d "$prefix.XXXXXX")
  mkdir -p "$work/lists/partial"
  apt=(apt-get -qq -o Dir::State::Lists="$work/lists" -o Dir::State::Status=/dev/null
    -o Dir::Cache="$work" -o APT::Sandbox::User="$(id -un)" -o Acquire::Languages=none
    -o APT::Architecture="$other_architecture" -o APT::Architectures="$other_architecture")
  "${apt[@]}" update >&2 || say "could not fetch every package list; trying those at hand"
  (cd "$work" && "${apt[@]}" download musl-dev >&2 && dpkg-deb --extract musl-dev_*.deb root &&
    rm -rf "$prefix" && mv root "$prefix") || say "could not fetch musl-dev"
  rm -rf "$work"
  [[ -e $prefix/$library ]]
}
