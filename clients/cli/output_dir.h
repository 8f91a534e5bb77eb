// Writes documents to a folder.
#ifndef JOBGLOT_CLIENTS_CLI_OUTPUT_DIR_H_
#define JOBGLOT_CLIENTS_CLI_OUTPUT_DIR_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "jobglot/v1/translation_service.pb.h"

namespace jobglot::cli {

// Gives each document a file of its own directly in `folder`, and returns the paths. A name that
// another document or one of the `kept` files has gets a number. Any other file that is in the way
// and has other content is replaced only with `force`; without it, nothing is written.
absl::StatusOr<std::vector<std::string>> WriteDocuments(const std::string& folder,
                                                        absl::Span<const v1::Document> documents,
                                                        absl::Span<const std::string> kept,
                                                        bool force);

}  // namespace jobglot::cli

#endif  // JOBGLOT_CLIENTS_CLI_OUTPUT_DIR_H_
