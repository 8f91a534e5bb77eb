# shellcheck shell=bash disable=SC2154  # ./dev sources tools/packages.sh before this file.
# The commands lint and format of ./dev.

# Sets `files` to the project's files, committed or not, below the given paths.
list_files() {
  local file
  files=()
  while IFS= read -r -d '' file; do
    [[ ! -f $file || $file == tests/*/cases/* ]] || files+=("$file")
  done < <(git ls-files -z --cached --others --exclude-standard -- "$@")
  ((${#files[@]})) || die "no files of the project are in: ${*:-.}"
}

is_cpp() { [[ $1 == *.cc || $1 == *.h ]]; }
is_proto() { [[ $1 == *.proto ]]; }
is_python() { [[ $1 == *.py && $1 != *_pb2*.py ]]; }
is_python_source() { is_python "$1" && [[ ${1##*/} != test_* && ${1##*/} != conftest.py ]]; }
is_shell() {
  [[ $1 == *.sh || $1 == *.bash ]] || [[ ${1##*/} != *.* && $(head -n 1 "$1") == '#!'*sh ]]
}

# on_files TEST COMMAND...: runs the command on those of `files` that pass the test, if any do.
on_files() {
  local file chosen=()
  for file in "${files[@]}"; do
    if "$1" "$file"; then chosen+=("$file"); fi
  done
  ((${#chosen[@]} == 0)) || "${@:2}" "${chosen[@]}"
}

# linter NAME TEST COMMAND...: as on_files, but adds NAME to `failed` rather than stop.
linter() {
  on_files "${@:2}" || failed+=("$1")
}

buf_lint() {
  if find_tool buf; then
    buf lint proto && buf breaking proto --against released/api.binpb
  else
    skip "buf lint and buf breaking"
  fi
}

# Debian's clang-tidy also walks the libraries' headers, and so takes five times as long.
clang_tidy() {
  if ! find_tool clang-tidy-22 clang-tools=22.1 clang=22.1; then
    skip clang-tidy
    return
  fi
  need_packages "${build_packages[@]}" "${unit_test_packages[@]}" &&
    cmake -S . -B build/lint -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=Release \
      -DCMAKE_CXX_COMPILER=clang++-14 >/dev/null &&
    "$python" tools/tidy.py --program clang-tidy-22 --build build/lint --cache "$cache_dir/tidy" "$@"
}

dev_lint() {
  local failed=()
  need_packages "${format_packages[@]}" "${lint_packages[@]}" python3-pytest
  list_files "$@"
  linter clang-format is_cpp clang-format-14 --dry-run --Werror
  linter shellcheck is_shell shellcheck --external-sources
  linter flake8 is_python "$python" -m flake8
  linter mypy is_python_source "$python" -m mypy --no-error-summary
  linter buf is_proto buf_lint
  linter clang-tidy is_cpp clang_tidy
  ((${#failed[@]} == 0)) || die "lint failed: ${failed[*]}"
  say "lint passed"
}

dev_format() {
  need_packages "${format_packages[@]}"
  list_files "$@"
  on_files is_cpp clang-format-14 -i
}
