// The second half of a translation: from checked jobs to documents.
#ifndef JOBGLOT_TRANSLATORS_ENGINE_OUTPUT_H_
#define JOBGLOT_TRANSLATORS_ENGINE_OUTPUT_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "translators/engine/caller.h"
#include "translators/engine/input.h"

namespace jobglot {

struct Destination {
  const Backend* backend = nullptr;
  Context context;
};

// Adapts the jobs in place, so `input` serves only once.
absl::StatusOr<std::vector<v1::Document>> WriteOutput(Input& input, const Destination& destination,
                                                      const std::string& image,
                                                      const Catalog& catalog, const Caller& caller,
                                                      Report& report);

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_ENGINE_OUTPUT_H_
