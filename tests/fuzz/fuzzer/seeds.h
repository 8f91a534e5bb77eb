// The inputs that fuzzing starts from.
#ifndef JOBGLOT_TESTS_FUZZ_FUZZER_SEEDS_H_
#define JOBGLOT_TESTS_FUZZ_FUZZER_SEEDS_H_

#include <set>
#include <string>

namespace jobglot::fuzz {

// From the golden cases, the examples, the manual, the unit tests and the conformance suite's
// features. A reader gets the jobs of other formats too, as its own writer gives them.
std::set<std::string> GatherSeeds(const std::string& target);

}  // namespace jobglot::fuzz

#endif  // JOBGLOT_TESTS_FUZZ_FUZZER_SEEDS_H_
