// The names that jobs get from their files, and names that several jobs want.
#ifndef JOBGLOT_TRANSLATORS_ENGINE_JOB_NAMES_H_
#define JOBGLOT_TRANSLATORS_ENGINE_JOB_NAMES_H_

#include <string>
#include <vector>

#include "absl/types/span.h"
#include "translators/core/backend.h"
#include "translators/engine/input.h"

namespace jobglot {

// A submit command calls a job with no name after its script's file. This gives the job that name
// for a target that would not. The script's own manager and the neutral file leave it unnamed.
void NameJobAfterFile(const Input& input, const Backend& target, v1::Job& job, Report& report);

// Calls the documents of a job that is still unnamed after the script's file, in place of "job".
void NameDocumentsAfterFile(const Input& input, const v1::Job& job,
                            std::vector<v1::Document>& documents);

// A document that would make an object of which a cluster holds only one, as an earlier one does.
struct NameClash {
  // Positions among the documents.
  size_t earlier = 0;
  size_t later = 0;
  // For messages: `the Job "train"`.
  std::string object;
};

// Equal documents do not clash where they hold no job, since jobs can share such an object.
struct WrittenDocument {
  const v1::Document* document = nullptr;
  bool holds_job = false;
};

std::vector<NameClash> FindNameClashes(absl::Span<const WrittenDocument> documents,
                                       const Backend& writer);

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_ENGINE_JOB_NAMES_H_
