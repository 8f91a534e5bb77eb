// The libFuzzer program of all targets; tools/fuzz.sh runs it. FUZZ_TARGET names the target, and
// FUZZ_FOLDER holds its words.dict, seeds/ and faults/.
//
// A crash ends the run. A broken check does not: one input for each kind of fault is made small
// and left in faults/, with an account beside it.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "tests/fuzz/checks/checks.h"
#include "tests/fuzz/fuzzer/mutator.h"
#include "tests/fuzz/fuzzer/seeds.h"
#include "tests/support/testing.h"

namespace jobglot::fuzz {
namespace {

namespace fs = std::filesystem;

std::string Setting(const char* name) {
  const char* value = std::getenv(name);
  if (value != nullptr) return value;
  std::cerr << name << " is not set; run ./dev fuzz\n";
  std::exit(2);
}

std::vector<std::string> WordsOf(const fs::path& dictionary) {
  return absl::StrSplit(testing::ReadFile(dictionary), absl::ByAnyChar("\"\n"), absl::SkipEmpty());
}

class Run {
 public:
  Run() {
    if (fs::is_empty(folder_ / "seeds")) {
      int count = 0;
      for (const std::string& seed : GatherSeeds(target_))
        std::ofstream(folder_ / "seeds" / absl::StrCat(++count)) << seed;
    }
    for (const auto& seed : fs::directory_iterator(folder_ / "seeds"))
      mutator_.Learn(testing::ReadFile(seed));
  }

  Mutator& mutator() { return mutator_; }

  void Try(absl::string_view input) {
    for (const Fault& fault : Check(target_, input)) {
      if (kinds_.insert(fault.kind).second) Save(std::string(input), fault);
    }
  }

 private:
  std::optional<Fault> FaultOfKind(const std::string& kind, const std::string& input) const {
    for (const Fault& fault : Check(target_, input)) {
      if (fault.kind == kind) return fault;
    }
    return std::nullopt;
  }

  // Takes out ever smaller runs of lines, for as long as the fault stays.
  void Shrink(std::string& input, Fault& fault) const {
    // Well within what libFuzzer allows one input.
    const absl::Time deadline = absl::Now() + absl::Seconds(5);
    std::vector<std::string> lines = absl::StrSplit(input, '\n');
    for (size_t run = lines.size() / 2; run > 0; run /= 2) {
      for (size_t end = lines.size(); end >= run && absl::Now() < deadline; end -= run) {
        std::vector<std::string> fewer = lines;
        fewer.erase(fewer.begin() + (end - run), fewer.begin() + end);
        if (auto same = FaultOfKind(fault.kind, absl::StrJoin(fewer, "\n"))) {
          fault = *std::move(same);
          lines = std::move(fewer);
        }
      }
    }
    input = absl::StrJoin(lines, "\n");
  }

  void Save(std::string input, Fault fault) const {
    std::string name = fault.kind.substr(0, 120);
    std::replace_if(
        name.begin(), name.end(), [](char c) { return !absl::ascii_isalnum(c); }, '-');
    const fs::path path = folder_ / "faults" / name;
    if (fs::exists(path)) return;
    Shrink(input, fault);
    std::ofstream(path) << input;
    std::ofstream(path.string() + ".why") << fault.kind << "\n" << fault.details;
    std::cerr << "FAULT: " << fault.kind << "\n";
  }

  const std::string target_ = Setting("FUZZ_TARGET");
  const fs::path folder_ = Setting("FUZZ_FOLDER");
  Mutator mutator_{WordsOf(folder_ / "words.dict")};
  std::set<std::string> kinds_;
};

Run& TheRun() {
  static Run* const run = new Run();
  return *run;
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  TheRun();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  TheRun().Try({reinterpret_cast<const char*>(data), size});
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size,
                                          unsigned seed) {
  const std::string mutant = TheRun().mutator().Mutate(std::string(data, data + size), seed);
  return mutant.copy(reinterpret_cast<char*>(data), max_size);
}

}  // namespace jobglot::fuzz
