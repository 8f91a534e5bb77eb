// Calls the engine, and notes what is wrong with its replies.
#ifndef JOBGLOT_TESTS_FUZZ_CHECKS_EXAMINER_H_
#define JOBGLOT_TESTS_FUZZ_CHECKS_EXAMINER_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "google/protobuf/message.h"
#include "tests/fuzz/checks/checks.h"
#include "translators/engine/engine.h"

namespace jobglot::fuzz {

using Diagnostics = google::protobuf::RepeatedPtrField<v1::Diagnostic>;

struct Passage {
  v1::TranslateResponse reply;
  // The documents as one text, for a fault's details.
  std::string written;
  // What the target's reader makes of them. Absent if either step refused.
  std::optional<std::vector<v1::Job>> jobs;
};

class Examiner {
 public:
  Examiner(const Engine& engine, Faults& faults) : engine_(engine), faults_(faults) {}

  // With no jobs if the source is refused.
  v1::DetranslateResponse Read(const v1::Document& source, const v1::Submission& submission = {});

  // Translates, with an image if the target needs one. It is a fault if the target's own reader
  // refuses the result.
  Passage WriteAndRead(v1::TranslateRequest request, const BackendTraits& target);

 private:
  void CheckReply(const std::string& step, const absl::Status& status,
                  const google::protobuf::Message& reply, const Diagnostics& diagnostics);

  const Engine& engine_;
  Faults& faults_;
};

// Protobuf refuses to receive a message with a string that is not UTF-8.
void CheckStrings(const google::protobuf::Message& message, Faults& faults);

bool IsError(const v1::Diagnostic& diagnostic);

// Its code and message, without what differs from input to input.
std::string KindOf(const v1::Diagnostic& diagnostic);
// That of the first error.
std::string KindOfError(const Diagnostics& diagnostics);

std::string Summaries(const Diagnostics& diagnostics);

}  // namespace jobglot::fuzz

#endif  // JOBGLOT_TESTS_FUZZ_CHECKS_EXAMINER_H_
