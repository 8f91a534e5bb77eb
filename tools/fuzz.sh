# shellcheck shell=bash disable=SC2154  # ./dev sources tools/packages.sh before this file.
# The command fuzz of ./dev. See docs/project/hardening.md.

# fuzz_words TARGET: a dictionary of the short strings in the code that reads the target's input.
fuzz_words() {
  local folders=("translators/backends/$1")
  case $1 in
    config) folders=(translators/{config,kube/kueue,kube/site_defaults,launch} translators/backends/*/site_settings.cc
      translators/backends/slurm/partitions translators/batch) ;;
    slurm | pbs | lsf | gridengine | htcondor) folders+=(translators/batch) ;;
    kubernetes | kuberay) folders+=(translators/kube/pod) ;;
    ray) folders+=(translators/ray_job) ;;
    runtime-*) folders=(runtime/{contract.h,job,slurm}) ;;
    status) folders=(translators/backends/*/status.cc translators/kube/status) ;;
    jobglot) folders=(translators/backends) ;;
  esac
  grep -rohE --include='*.cc' --include='*.h' '"[A-Za-z0-9_./:=@-]{2,40}"' "${folders[@]}" |
    grep -v '\.h"$' | sort -u
}

fuzzer_of() { if [[ $1 == runtime-* ]]; then echo runtime_fuzzer; else echo fuzzer; fi; }

# fuzz_target BUILD TARGET SECONDS: fails if it finds anything. The corpus stays for the next run.
fuzz_target() {
  local folder=$1/work/$2
  mkdir -p "$folder"/{corpus,seeds,faults}
  [[ $2 != runtime-* ]] || cp "tests/runtime/cases/${2#runtime-}"/* "$folder/seeds"
  fuzz_words "$2" >"$folder/words.dict"
  TIMEFORMAT="$2: %0U s of user and %0S s of system time"
  # With a program this large, the entropic schedule would take most of the time.
  time FUZZ_TARGET=$2 FUZZ_FOLDER=$folder UBSAN_OPTIONS=print_stacktrace=1 \
    ASAN_OPTIONS=malloc_context_size=2:quarantine_size_mb=32 "$1/bin/$(fuzzer_of "$2")" \
    -max_total_time="$3" -max_len=32768 -timeout=30 -report_slow_units=30 -mutate_depth=3 -cross_over=0 \
    -entropic=0 -print_final_stats=1 -dict="$folder/words.dict" \
    -artifact_prefix="$folder/faults/" "$folder/corpus" "$folder/seeds" >"$folder/log" 2>&1
  local status=$?
  grep -aE '^(FAULT|SUMMARY|stat::number_of_executed_units)' "$folder/log" >&2
  ((status == 0)) && [[ -z $(ls "$folder/faults") ]]
}

dev_fuzz() {
  local seconds=60 targets=() failed=() word
  for word in "$@"; do
    if [[ $word =~ ^[1-9][0-9]*$ ]]; then
      seconds=$word
    elif [[ $word =~ ^(config|status|runtime-wire|runtime-options)$ || -f translators/backends/$word/backend.h ]]; then
      targets+=("$word")
    else
      die "no such target: $word; give a format's name, config, status, runtime-wire, runtime-options or a number of seconds"
    fi
  done
  ((${#targets[@]})) || mapfile -t targets < <(basename -a translators/backends/*/ config status runtime-{wire,options})
  need_packages "${build_packages[@]}" "${unit_test_packages[@]}" "${sanitizer_packages[@]}"
  find_musl
  # File by file, so that a fix is soon tried. Tracing comparisons costs much, and does little for text.
  cmake -S . -B build/fuzz -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=None \
    -DCMAKE_CXX_COMPILER=clang++-14 -DJOBGLOT_PROGRAMS=OFF -DJOBGLOT_QUICK=ON \
    -DJOBGLOT_SANITIZE=address,undefined -DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=mold \
    -DCMAKE_CXX_FLAGS="-O1 -fsanitize=fuzzer-no-link -fno-sanitize-coverage=trace-cmp" >/dev/null
  for word in "${targets[@]}"; do
    make_in build/fuzz "$(fuzzer_of "$word")"
    rm -rf "build/fuzz/work/$word"/{faults,seeds}
    fuzz_target build/fuzz "$word" "$seconds" || failed+=("build/fuzz/work/$word")
  done
  ((${#failed[@]} == 0)) || die "see faults/ and log in: ${failed[*]}"
  say "no fault found"
}
