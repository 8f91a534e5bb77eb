#include "translators/ray_job/env_vars.h"

#include <set>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "translators/core/chars.h"
#include "translators/core/job_fields.h"
#include "translators/core/names.h"
#include "translators/shell/quoting.h"

namespace jobglot::ray_job {
namespace {

using Names = std::set<absl::string_view>;

// The reference that starts `text`, or empty.
absl::string_view ReferenceAt(absl::string_view text) {
  if (text.size() < 2 || text[0] != '$') return {};
  const bool braced = text[1] == '{';
  const size_t start = braced ? 2 : 1;
  const size_t end = start + kNameCharacters.RunIn(text.substr(start));
  if (end == start || (braced && text.substr(end, 1) != "}")) return {};
  return text.substr(0, braced ? end + 1 : end);
}

// Ray leaves a reference to an unset variable as it is, unless it has braces and no lower case.
std::string ShellFor(absl::string_view reference, const Names& not_yet_set) {
  const bool braced = reference[1] == '{';
  const absl::string_view name =
      braced ? reference.substr(2, reference.size() - 3) : reference.substr(1);
  const bool vanishes = braced && absl::c_none_of(name, absl::ascii_islower);
  if (!IsShellName(name) || not_yet_set.contains(name))
    return vanishes ? "" : absl::StrCat("\\", reference);
  if (vanishes) return absl::StrCat("${", name, "-}");
  return absl::StrCat("${", name, "-\"\\", reference, "\"}");
}

std::string ExpandingWord(absl::string_view value, const Names& not_yet_set) {
  std::string word = "\"";
  while (!value.empty()) {
    if (const absl::string_view reference = ReferenceAt(value); !reference.empty()) {
      word += ShellFor(reference, not_yet_set);
      value.remove_prefix(reference.size());
      continue;
    }
    word += shell::EscapeInDoubleQuotes(value.substr(0, 1));
    value.remove_prefix(1);
  }
  return word + '"';
}

}  // namespace

bool ArrivesUnchanged(absl::string_view name, absl::string_view value, bool in_image) {
  // For an image, Ray pastes NAME='VALUE' into a shell command.
  if (in_image && (!IsShellName(name) || absl::StrContains(value, '\''))) return false;
  for (size_t at = value.find('$'); at != absl::string_view::npos; at = value.find('$', at + 1)) {
    if (!ReferenceAt(value.substr(at)).empty()) return false;
  }
  return name != kStopWaitVariable;
}

void PackVariables(google::protobuf::Struct& runtime_env, v1::Container& container) {
  const auto found = runtime_env.mutable_fields()->find("env_vars");
  if (found == runtime_env.mutable_fields()->end() || !found->second.has_struct_value() ||
      !container.wrapper().empty()) {
    return;
  }
  auto& variables = *found->second.mutable_struct_value()->mutable_fields();
  std::string exports;
  std::vector<std::string> packed;
  // Ray sets all variables in the order of their names, also those that need no wrapper.
  Names not_yet_set;
  for (const v1::EnvVar& variable : container.env()) not_yet_set.insert(variable.name());
  not_yet_set.erase("PATH");  // Every node has its own.
  for (const auto* entry : SortedEntries(variables)) {
    not_yet_set.erase(not_yet_set.begin(), not_yet_set.lower_bound(entry->first));
    if (!IsShellName(entry->first) || !entry->second.has_string_value()) continue;
    absl::StrAppend(&exports, "export ", entry->first, "=",
                    ExpandingWord(entry->second.string_value(), not_yet_set), "\n");
    packed.push_back(entry->first);
  }
  for (const std::string& name : packed) variables.erase(name);
  if (variables.empty()) runtime_env.mutable_fields()->erase("env_vars");
  if (!exports.empty()) container.set_wrapper(absl::StrCat(exports, "exec \"$@\"\n"));
}

}  // namespace jobglot::ray_job
