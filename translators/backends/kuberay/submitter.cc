#include "translators/backends/kuberay/submitter.h"

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "translators/core/references.h"
#include "translators/document/struct.h"
#include "translators/kube/pod/native.h"
#include "translators/shell/quoting.h"

namespace jobglot::kuberay {
namespace {

constexpr absl::string_view kEntrypointVariable = "JOBGLOT_ENTRYPOINT";
// It needs no dollar sign, so it means the same after one shell as after two.
constexpr absl::string_view kRunVariable =
    R"sh(python -c "import os; os.execl('/bin/sh', 'sh', '-c', os.environ.pop('JOBGLOT_ENTRYPOINT'))")sh";

bool SurvivesSecondShell(const std::string& word) {
  if (word.empty() || absl::StrContains(word, ' ')) {
    return word.find_first_of("$`\\") == std::string::npos;
  }
  const auto again = shell::SplitLiteralWords("x " + word);
  return again && again->size() == 2 && again->back() == word;
}

bool HasNativePartOfVariable(const v1::Container& head) {
  const auto* env = pod::FindNative(head.native_configs(), {"env"});
  if (env == nullptr) return false;
  const document::Node items = document::FromValue(*env);
  return std::any_of(items.children().begin(), items.children().end(),
                     [](const auto& item) { return item.TextAt("name") == kEntrypointVariable; });
}

}  // namespace

bool SurvivesSubmitter(absl::string_view entrypoint) {
  const auto words = shell::SplitLiteralWords(absl::StripAsciiWhitespace(entrypoint));
  return words && !words->empty() && words->front().find_first_of("-+") != 0 &&
         std::all_of(words->begin(), words->end(), SurvivesSecondShell) &&
         (absl::StrContains(words->front(), ' ') || shell::SplitLiteralWords(words->front()));
}

bool SurvivesQuoting(absl::string_view text) {
  return text.find_first_of("$`") == absl::string_view::npos;
}

std::string PassInVariable(absl::string_view text, v1::Container& head) {
  v1::EnvVar& variable = *head.add_env();
  variable.set_name(std::string(kEntrypointVariable));
  variable.set_value(head.expand_references() ? EscapeReferences(text) : std::string(text));
  return std::string(kRunVariable);
}

std::optional<std::string> TakeFromVariable(absl::string_view entrypoint, v1::Container& head) {
  if (entrypoint != kRunVariable || head.env().empty() || HasNativePartOfVariable(head))
    return std::nullopt;
  const v1::EnvVar& last = *head.env().rbegin();
  std::string text = UnescapeReferences(last.value());
  if (last.name() != kEntrypointVariable || text.empty() ||
      EscapeReferences(text) != last.value()) {
    return std::nullopt;
  }
  head.mutable_env()->RemoveLast();
  head.set_expand_references(
      std::any_of(head.env().begin(), head.env().end(),
                  [](const v1::EnvVar& each) { return HasReferenceSyntax(each.value()); }));
  return text;
}

}  // namespace jobglot::kuberay
