// The command line's output: results on standard output, and diagnostics on standard error, as a
// compiler shows them. Escaping keeps a file's control characters from steering a terminal.
#ifndef JOBGLOT_CLIENTS_CLI_REPORTER_H_
#define JOBGLOT_CLIENTS_CLI_REPORTER_H_

#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "clients/cli/input.h"
#include "google/protobuf/message.h"
#include "jobglot/v1/diagnostic.pb.h"

namespace jobglot::cli {

using Diagnostics = google::protobuf::RepeatedPtrField<v1::Diagnostic>;

// A failure of the command line itself, with a hint as a diagnostic has.
absl::Status Refusal(absl::string_view message, absl::string_view hint,
                     absl::StatusCode code = absl::StatusCode::kInvalidArgument);

class Reporter {
 public:
  // `color` is "auto", "always" or "never".
  explicit Reporter(absl::string_view color);

  void Show(const Input& input, const Diagnostics& diagnostics) const;

  // Says something that belongs to no line of a file.
  void Say(v1::Severity severity, absl::string_view message, absl::string_view hint = "") const;

  // Says a failure as an error, with its hint if it is a Refusal.
  void Say(const absl::Status& failure) const;

 private:
  std::string Paint(absl::string_view style, absl::string_view text) const;
  std::string Heading(absl::string_view place, v1::Severity severity) const;
  std::string Hint(absl::string_view hint) const;

  bool shows_source_;
  bool colored_;
};

// As jobglot::Printable, but whole and with its tabs.
std::string Printable(absl::string_view text);

// The same, for each line of the text.
std::string PrintableLines(absl::string_view text);

// Writes to standard output: byte for byte, unless that is a terminal. There, long runs of base64
// are folded too.
void Print(absl::string_view text);

absl::Status PrintJson(const google::protobuf::Message& message);

}  // namespace jobglot::cli

#endif  // JOBGLOT_CLIENTS_CLI_REPORTER_H_
