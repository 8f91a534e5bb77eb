# shellcheck shell=bash disable=SC2154  # ./dev sources tools/packages.sh before this file.
# The command tune of ./dev. See cmake/tuning.cmake.

dev_tune() {
  need_packages "${build_packages[@]}" "${python_test_packages[@]}" "${sanitizer_packages[@]}"
  configure build/tune -DCMAKE_BUILD_TYPE=Release -DJOBGLOT_TESTS=OFF -DJOBGLOT_COUNT_BRANCHES=ON
  make_in build/tune jobglot jobglotd
  rm -rf build/tune/counts
  LLVM_PROFILE_FILE=$PWD/build/tune/counts/%p.profraw JOBGLOT=build/tune/bin/jobglot \
    PYTHONPATH=tests:clients/python "$python" tools/tune.py
  llvm-profdata-14 merge --sparse --output=cmake/tuning.profdata build/tune/counts
}
