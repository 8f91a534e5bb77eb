// The first half of a translation: from a request to checked jobs.
#ifndef JOBGLOT_TRANSLATORS_ENGINE_INPUT_H_
#define JOBGLOT_TRANSLATORS_ENGINE_INPUT_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "translators/core/backend.h"
#include "translators/engine/catalog.h"

namespace jobglot {

struct Input {
  // The backend that read the jobs; null if the request held a Job.
  const Backend* source = nullptr;
  // The site that they came from. May be null.
  const Profile* profile = nullptr;
  std::vector<ParsedJob> jobs;
  // If the jobs came from a batch script, its file's name without the folder. May be empty.
  std::string script_name;

  const SourceMap* OriginsOf(const ParsedJob& parsed) const {
    return source == nullptr ? nullptr : &parsed.origins;
  }
};

// With no `reader` and no submit command, the format is detected.
absl::StatusOr<Input> ReadInput(const v1::Document& source, const v1::Submission& submission,
                                const Backend* reader, const Catalog& catalog,
                                const Context& context, Report& report);

absl::StatusOr<Input> ReadInput(const v1::Job& job, const v1::Submission& submission,
                                const Context& context, Report& report);

// The document's text, in UTF-8 and with lines that end in LF.
absl::StatusOr<std::string> DecodeDocument(const v1::Document& source, const Limits& limits,
                                           Report& report);

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_ENGINE_INPUT_H_
