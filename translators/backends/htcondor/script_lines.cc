#include "translators/backends/htcondor/script_lines.h"

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/string_view.h"
#include "translators/backends/htcondor/arguments.h"
#include "translators/backends/htcondor/macros.h"
#include "translators/batch/header/script.h"

namespace jobglot::batch::htcondor {
namespace {

constexpr absl::string_view kRunLines =
    R"sh(jobglot_cluster=$1 jobglot_process=$2 && shift 2 && eval "$(printf '%s\n' "$@")")sh";
// Stands between that command and the script's lines in every release.
constexpr absl::string_view kLinesMark = " jobglot-lines $(Cluster) $(Process) ";

}  // namespace

std::string ArgumentsFor(absl::string_view script) {
  std::string text = absl::StrCat("\"-c ", EscapeMacros(QuoteWord(kRunLines)), kLinesMark);
  const std::string escaped =
      EscapeMacros(absl::StrReplaceAll(script, {{"\"", "\"\""}, {"'", "''"}}));
  for (absl::string_view rest = escaped; !rest.empty();)
    absl::StrAppend(&text, "\\\n  '", ConsumeScriptLine(rest), "' ");
  text.back() = '"';
  return text;
}

std::optional<std::string> ScriptIn(absl::string_view arguments) {
  const size_t mark = arguments.find(kLinesMark);
  if (mark == absl::string_view::npos || !absl::StartsWith(arguments, "\"-c ")) return std::nullopt;
  const std::optional<std::string> literal = LiteralOf(arguments.substr(mark + kLinesMark.size()));
  const absl::StatusOr<std::vector<std::string>> lines =
      ParseArguments("\"" + literal.value_or(""));
  if (!lines.ok()) return std::nullopt;
  return absl::StrJoin(*lines, "\n") + "\n";
}

}  // namespace jobglot::batch::htcondor
