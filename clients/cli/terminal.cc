#include "clients/cli/terminal.h"

#include <unistd.h>

#include <algorithm>
#include <iostream>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "google/protobuf/util/json_util.h"
#include "translators/core/chars.h"
#include "translators/core/printable.h"

namespace jobglot::cli {
namespace {

// Replaces each long run of base64, such as the runtime's, with a remark that is no valid base64.
std::string Folded(absl::string_view text) {
  static constexpr CharSet kBase64 = CharSet::AlnumAnd("+/=");
  constexpr size_t kLongestShown = 16'000;
  constexpr size_t kKilobyte = 1000;
  std::string shown;
  while (!text.empty()) {
    const size_t run = std::max<size_t>(kBase64.RunIn(text), 1);
    if (run > kLongestShown) {
      absl::StrAppend(&shown, "(", run / kKilobyte, " KB folded; a pipe or a file gets them)");
    } else {
      absl::StrAppend(&shown, text.substr(0, run));
    }
    text.remove_prefix(run);
  }
  return shown;
}

}  // namespace

std::string Printable(absl::string_view text) {
  return absl::StrJoin(absl::StrSplit(text, '\t'), "\t",
                       [](std::string* out, absl::string_view part) {
                         *out += jobglot::Printable(part, std::string::npos);
                       });
}

std::string PrintableLines(absl::string_view text) {
  return absl::StrJoin(absl::StrSplit(text, '\n'), "\n",
                       [](std::string* out, absl::string_view line) { *out += Printable(line); });
}

void Print(absl::string_view text) {
  if (isatty(STDOUT_FILENO) != 0) {
    std::cout << PrintableLines(Folded(text));
  } else {
    std::cout << text;
  }
}

absl::Status PrintJson(const google::protobuf::Message& message) {
  google::protobuf::util::JsonPrintOptions style;
  style.add_whitespace = true;
  style.preserve_proto_field_names = true;
  std::string json;
  const auto status = google::protobuf::util::MessageToJsonString(message, &json, style);
  if (!status.ok()) return absl::InternalError(status.ToString());
  Print(json);
  return absl::OkStatus();
}

}  // namespace jobglot::cli
