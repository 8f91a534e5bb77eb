#include "clients/cli/reporter.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <vector>

#include "absl/strings/cord.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "google/protobuf/util/json_util.h"
#include "translators/core/chars.h"
#include "translators/core/encoding.h"
#include "translators/core/printable.h"

namespace jobglot::cli {
namespace {

constexpr absl::string_view kBold = "1";
constexpr absl::string_view kFaint = "2";
constexpr absl::string_view kRed = "1;31";
constexpr absl::string_view kGreen = "1;32";
constexpr absl::string_view kMagenta = "1;35";
constexpr absl::string_view kCyan = "1;36";

constexpr size_t kMaxExcerptBytes = 200;
constexpr absl::string_view kHintPayload = "jobglot/hint";

bool EnvironmentAllowsColor() {
  return absl::NullSafeStringView(std::getenv("NO_COLOR")).empty() &&
         absl::NullSafeStringView(std::getenv("TERM")) != "dumb";
}

std::vector<std::string> SourceLines(const Input& input) {
  Report ignored;
  const absl::StatusOr<std::string> text =
      DecodeText(input.document.raw_content(), input.document.encoding(), ignored);
  if (!text.ok()) return {};
  return absl::StrSplit(*text, '\n');
}

std::string Excerpt(absl::string_view line) {
  if (line.size() <= kMaxExcerptBytes) return Printable(line);
  line = line.substr(0, kMaxExcerptBytes);
  while (!IsUtf8(line)) line.remove_suffix(1);
  return Printable(line) + "...";
}

std::string Sentence(const v1::Diagnostic& diagnostic) {
  std::string text = diagnostic.message();
  if (!absl::StrContains(text, diagnostic.path())) text.insert(0, diagnostic.path() + ": ");
  if (!diagnostic.target().empty()) absl::StrAppend(&text, " (for ", diagnostic.target(), ")");
  return Printable(text);
}

std::string Tag(const v1::Diagnostic& diagnostic) {
  return absl::StrCat("[", Printable(diagnostic.code()), diagnostic.allowed() ? ", allowed]" : "]");
}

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

absl::Status Refusal(absl::string_view message, absl::string_view hint, absl::StatusCode code) {
  absl::Status status(code, message);
  status.SetPayload(kHintPayload, absl::Cord(hint));
  return status;
}

Reporter::Reporter(absl::string_view color)
    : shows_source_(color == "always" || isatty(STDERR_FILENO) != 0),
      colored_(color == "always" ||
               (color == "auto" && shows_source_ && EnvironmentAllowsColor())) {}

void Reporter::Show(const Input& input, const Diagnostics& diagnostics) const {
  std::vector<std::string> lines;
  if (shows_source_ && !diagnostics.empty()) lines = SourceLines(input);
  std::string text;
  for (const v1::Diagnostic& diagnostic : diagnostics) {
    const int line = diagnostic.line();
    const std::string& label =
        diagnostic.file() == kCommandLineFile ? diagnostic.file() : input.label;
    const std::string place = line > 0 ? absl::StrCat(label, ":", line) : label;
    absl::StrAppend(&text, Heading(place, diagnostic.severity()), Sentence(diagnostic), " ",
                    Paint(kFaint, Tag(diagnostic)), "\n");
    if (line > 0 && line <= std::ssize(lines)) {
      absl::StrAppend(&text, Paint(kFaint, absl::StrFormat("%5d | ", line)),
                      Excerpt(lines[line - 1]), "\n");
    }
    text += Hint(diagnostic.hint());
  }
  std::cerr << text;
}

void Reporter::Say(v1::Severity severity, absl::string_view message, absl::string_view hint) const {
  std::cerr << Heading("jobglot", severity) << PrintableLines(message) << "\n" << Hint(hint);
}

void Reporter::Say(const absl::Status& failure) const {
  Say(v1::SEVERITY_ERROR, failure.message(),
      std::string(failure.GetPayload(kHintPayload).value_or(absl::Cord())));
}

std::string Reporter::Paint(absl::string_view style, absl::string_view text) const {
  return colored_ ? absl::StrCat("\x1b[", style, "m", text, "\x1b[0m") : std::string(text);
}

std::string Reporter::Heading(absl::string_view place, v1::Severity severity) const {
  std::string word = Paint(kCyan, "note:");
  if (severity == v1::SEVERITY_WARNING) word = Paint(kMagenta, "warning:");
  if (severity == v1::SEVERITY_ERROR) word = Paint(kRed, "error:");
  return absl::StrCat(Paint(kBold, Printable(place) + ":"), " ", word, " ");
}

std::string Reporter::Hint(absl::string_view hint) const {
  return hint.empty() ? "" : absl::StrCat("  ", Paint(kGreen, "hint:"), " ", Printable(hint), "\n");
}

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
