// What became of a job on its way through a writer and a reader.
#ifndef JOBGLOT_TESTS_FUZZ_CHECKS_CHANGES_H_
#define JOBGLOT_TESTS_FUZZ_CHECKS_CHANGES_H_

#include <string>
#include <vector>

#include "jobglot/v1/job.pb.h"
#include "tests/fuzz/checks/examiner.h"

namespace jobglot::fuzz {

struct Change {
  std::string path;
  // The path without indices, and without the user's keys.
  std::string outline;
  // The mapping or Struct that holds the value, if one does.
  std::string holder;
  // As JSON. Empty where there is no value.
  std::string before;
  std::string after;
};

// The values that differ in meaning, and that none of the writer's diagnostics is about.
std::vector<Change> SilentChanges(v1::Job before, v1::Job after, const Diagnostics& diagnostics);

}  // namespace jobglot::fuzz

#endif  // JOBGLOT_TESTS_FUZZ_CHECKS_CHANGES_H_
