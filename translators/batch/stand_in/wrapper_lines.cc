#include "translators/batch/stand_in/wrapper_lines.h"

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "runtime/contract.h"
#include "translators/batch/stand_in/embedded.h"
#include "translators/emulation/settings.h"
#include "translators/shell/blocks.h"

namespace jobglot::batch {

std::string UnsetLine(const emulation::Words& settings) {
  std::string names;
  std::string starts;
  for (absl::string_view word : settings) {
    if (!absl::ConsumePrefix(&word, contract::kUnsetOption)) continue;
    if (absl::ConsumeSuffix(&word, "*")) {
      absl::StrAppend(&starts, " -e '^", word, "[A-Z0-9_]*'");
    } else {
      absl::StrAppend(&names, " ", word);
    }
  }
  if (!starts.empty()) absl::StrAppend(&names, " $(env | grep -o", starts, ")");
  return names.empty() ? "" : absl::StrCat("unset _none", names, "\n");
}

std::string SettingsLines(const emulation::Words& settings) {
  emulation::Words variables;
  emulation::Words options;
  for (const std::string& word : settings) {
    if (absl::StartsWith(word, contract::kUnsetOption)) continue;
    (absl::StartsWith(word, "--") ? options : variables).push_back(word);
  }
  return emulation::FormatSettings(variables, "export ") + emulation::FormatSettings(options, ": ");
}

std::optional<emulation::Words> SettingsInWrapper(absl::string_view wrapper,
                                                  absl::string_view name) {
  const std::vector<shell::Block> blocks = shell::FindBlocks(wrapper);
  const std::optional<std::string> code = shell::CodeOutsideBlocks(wrapper);
  if (blocks.empty() || blocks.back().name != name || !code ||
      *code != shell::CodeOutsideBlocks(
                   wrapper.substr(0, blocks.back().whole.data() - wrapper.data()))) {
    return std::nullopt;
  }
  // The code must be these words and nothing that a shell would act on besides.
  emulation::Words settings;
  std::string again;
  bool exports = false;
  for (std::string& word : emulation::ParseSettings(*code).value_or(emulation::Words())) {
    if (word == "export" || word == ":") {
      exports = word == "export";
      absl::StrAppend(&again, again.empty() ? "" : "\n", word);
      continue;
    }
    if (exports == absl::StartsWith(word, "--")) return std::nullopt;
    absl::StrAppend(&again, absl::StripSuffix(emulation::FormatSettings({word}, " "), "\n"));
    settings.push_back(std::move(word));
  }
  return again + "\n" == *code ? std::optional(std::move(settings)) : std::nullopt;
}

absl::string_view ModuleLines() { return stand_in::embedded::kModulesSh; }

absl::string_view FirstProcessLines() { return stand_in::embedded::kSignalsSh; }

}  // namespace jobglot::batch
