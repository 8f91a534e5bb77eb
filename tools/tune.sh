# shellcheck shell=bash disable=SC2154  # ./dev sources tools/packages.sh before this file.
# The command tune of ./dev. See cmake/tuning.cmake.

dev_tune() {
  need_packages "${build_packages[@]}" "${python_test_packages[@]}" "${sanitizer_packages[@]}"
  find_musl
  export CCACHE_BASEDIR=$PWD CCACHE_SLOPPINESS=locale
  cmake -S . -B build/tune -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=Release \
    -DCMAKE_CXX_COMPILER=clang++-14 -DCMAKE_CXX_COMPILER_LAUNCHER=ccache -DJOBGLOT_TESTS=OFF \
    -DJOBGLOT_REQUIRE_RUNTIME=ON -DJOBGLOT_COUNT_BRANCHES=ON >/dev/null
  ninja -C build/tune -j "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" jobglot jobglotd >&2
  rm -rf build/tune/counts
  LLVM_PROFILE_FILE=$PWD/build/tune/counts/%p.profraw JOBGLOT=build/tune/bin/jobglot \
    PYTHONPATH=tests:clients/python "$python" tools/tune.py
  llvm-profdata-14 merge --sparse --output=cmake/tuning.profdata build/tune/counts
}
