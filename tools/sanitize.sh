# shellcheck shell=bash disable=SC2154  # ./dev sources tools/packages.sh before this file.
# The command sanitize of ./dev.

# compile_sanitized NAME SANITIZERS [TARGET...]: builds in build/NAME. It does not optimise, since
# compiling takes longer than the tests do, and links its twenty large programs with mold.
compile_sanitized() {
  configure "build/$1" -DCMAKE_BUILD_TYPE=None -DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=mold \
    -DJOBGLOT_INSTALL=OFF -DJOBGLOT_SANITIZE="$2"
  make_in "build/$1" "${@:3}"
}

sanitize_build() { compile_sanitized address address,undefined; }

sanitize_address() {
  sanitize_build
  ctest --test-dir build/address --output-on-failure --no-tests=error --parallel "$(nproc)"
  JOBGLOT=build/address/bin/jobglot "$python" -m pytest --numprocesses="$(nproc)" tests/service \
    tests/runtime
}

# Only code without gRPC: Debian's is not instrumented, and gives false reports.
sanitize_thread() {
  compile_sanitized thread thread reload_test workers_test
  ctest --test-dir build/thread --output-on-failure --no-tests=error --tests-regex '^(reload|workers)$'
}

dev_sanitize() {
  local kind
  (($#)) || set -- address thread
  need_packages "${build_packages[@]}" "${unit_test_packages[@]}" "${python_test_packages[@]}" \
    "${runtime_test_packages[@]}" "${sanitizer_packages[@]}"
  find_tool grpcurl || say "the tests that use grpcurl will be skipped"
  for kind in "$@"; do
    [[ $kind =~ ^(address|thread|build)$ ]] || die "no such sanitizer: $kind; give address, thread or build"
    "sanitize_$kind"
  done
}
