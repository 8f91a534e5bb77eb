#include "clients/cli/input.h"

#include <cstdio>
#include <filesystem>

#include "support/files.h"
#include "translators/core/encoding.h"
#include "translators/core/status_macros.h"

namespace jobglot::cli {

absl::StatusOr<Input> ReadInput(const std::string& file, const std::string& format) {
  const bool piped = file == "-";
  Input input{.label = piped ? "<stdin>" : file, .path = piped ? "/dev/stdin" : file};
  JOBGLOT_ASSIGN_OR_RETURN(
      *input.document.mutable_raw_content(),
      piped ? support::ReadStream(stdin, input.label) : support::ReadFile(file));
  input.document.set_format(format);
  const std::string name = std::filesystem::path(file).filename();
  if (!piped && IsUtf8(name)) input.document.set_name(name);
  return input;
}

}  // namespace jobglot::cli
