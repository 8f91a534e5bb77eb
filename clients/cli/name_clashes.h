// Finds the files whose jobs want one name, which no single request can see.
#ifndef JOBGLOT_CLIENTS_CLI_NAME_CLASHES_H_
#define JOBGLOT_CLIENTS_CLI_NAME_CLASHES_H_

#include "absl/types/span.h"
#include "clients/cli/input.h"
#include "clients/cli/options.h"

namespace jobglot::cli {

// Adds a diagnostic to the response of each input that clashes with an earlier one. Returns whether
// any of them is an error.
bool ReportClashesAmongFiles(const Options& options, absl::Span<const Input> inputs,
                             absl::Span<v1::TranslateResponse> responses);

}  // namespace jobglot::cli

#endif  // JOBGLOT_CLIENTS_CLI_NAME_CLASHES_H_
