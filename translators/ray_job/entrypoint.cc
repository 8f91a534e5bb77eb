#include "translators/ray_job/entrypoint.h"

#include <algorithm>
#include <optional>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "translators/core/job_fields.h"
#include "translators/core/job_lists.h"
#include "translators/core/quantity.h"
#include "translators/core/shape.h"
#include "translators/ray_job/embedded.h"
#include "translators/ray_job/work.h"
#include "translators/shell/blocks.h"
#include "translators/shell/container_call.h"
#include "translators/shell/quoting.h"

namespace jobglot::ray_job {
namespace {

constexpr absl::string_view kDoubleQuotes = "ray:double_quotes";
constexpr absl::string_view kShLine = "#!/bin/sh\n";

// As a person would write the word, who leaves letters beyond ASCII bare.
std::string SpellWord(const std::string& word, bool double_quotes) {
  std::string ascii = word;
  absl::c_replace_if(
      ascii, [](char c) { return !absl::ascii_isascii(c); }, 'x');
  if (shell::Quote(ascii) == ascii) return word;
  const bool fits = double_quotes && word.find_first_of(R"("$`\)") == std::string::npos;
  return fits ? absl::StrCat("\"", word, "\"") : shell::Quote(word);
}

// Whether the container's script is the whole entrypoint, with no call of a shell around it.
bool IsBareScript(const v1::Container& container) {
  const std::string& script = container.script();
  return !script.empty() && container.args().empty() && container.wrapper().empty() &&
         (!absl::StartsWith(script, "#!") || absl::StartsWith(script, absl::StrCat(kShLine, "#!")));
}

constexpr absl::string_view kPreludeBlock = "ray_prelude";

}  // namespace

std::vector<std::string> WordsOf(const v1::Container& container) {
  std::vector<std::string> words = shell::CommandLineOf(container);
  words.insert(words.end(), container.args().begin(), container.args().end());
  return words;
}

void SetWords(const std::vector<std::string>& words, v1::Container& container) {
  // A script's call is this long at most, with a wrapper's before it. Arguments follow it.
  constexpr size_t kLongestCall = 9;
  const size_t longest = std::min(words.size(), kLongestCall);
  for (size_t size = 1; size <= longest; ++size) {
    if (!absl::StartsWith(words[size - 1], "#!") &&
        (size == 1 || !absl::StartsWith(words[size - 2], "#!"))) {
      continue;
    }
    v1::Container candidate;
    const auto split = words.begin() + static_cast<int>(size);
    candidate.mutable_command()->Assign(words.begin(), split);
    candidate.mutable_args()->Assign(split, words.end());
    shell::ReadBackCommandLine(candidate);
    if (candidate.script().empty()) continue;
    container.MergeFrom(candidate);
    return;
  }
  container.mutable_command()->Assign(words.begin(), words.end());
  shell::ReadBackCommandLine(container);
}

std::string EntrypointOf(const v1::Container& container) {
  if (IsBareScript(container)) return std::string(absl::StripPrefix(container.script(), kShLine));
  const std::vector<std::string> words = WordsOf(container);
  if (words.empty()) return "";
  const bool double_quotes = HasSpelling(container, kDoubleQuotes);
  const std::string text =
      absl::StrJoin(words, " ", [&](std::string* out, const std::string& word) {
        out->append(SpellWord(word, double_quotes));
      });
  // `sh -c` would take the text for an option of its own.
  if (text.find_first_of("-+") == 0) return "''" + text;
  return absl::StrCat(shell::BuiltinHidesProgram(words) ? "exec " : "", text);
}

v1::Container ContainerOf(absl::string_view entrypoint) {
  const std::optional<std::vector<std::string>> words =
      shell::SplitLiteralWords(absl::StripPrefix(entrypoint, "exec "));
  if (words && !words->empty() && !shell::IsBuiltin(words->front())) {
    v1::Container container;
    container.mutable_command()->Assign(words->begin(), words->end());
    if (EntrypointOf(container) != entrypoint) container.add_spellings(std::string(kDoubleQuotes));
    if (EntrypointOf(container) == entrypoint) {
      v1::Container lifted;
      *lifted.mutable_spellings() = container.spellings();
      SetWords(*words, lifted);
      return IsBareScript(lifted) ? container : lifted;
    }
  }
  // To Ray's shell, a "#!" line is a comment.
  v1::Container container;
  container.set_script(absl::StrCat(absl::StartsWith(entrypoint, "#!") ? kShLine : "", entrypoint));
  return container;
}

absl::string_view PreludeFor(const v1::Job& job) {
  const bool from_elsewhere = !job.written_for().empty() && job.written_for() != kRay;
  if (!from_elsewhere && !HasSpelling(job.groups(0).containers(0), kPreludeSpelling)) return "";
  return shell::MarkedOnce<embedded::kPreludeSh>(kPreludeBlock);
}

absl::string_view WithoutPrelude(absl::string_view entrypoint) {
  if (!absl::StrContains(entrypoint, kPreludeBlock)) return entrypoint;
  for (const shell::Block& block : shell::FindBlocks(entrypoint)) {
    if (block.name != kPreludeBlock) continue;
    const size_t end = block.whole.data() - entrypoint.data() + block.whole.size();
    const bool leads = end < entrypoint.size() && shell::IsOnlyBlocks(entrypoint.substr(0, end));
    return leads ? entrypoint.substr(end) : entrypoint;
  }
  return entrypoint;
}

void ReportEditedPrelude(absl::string_view entrypoint, const Place& place, Report& report) {
  if (shell::HasMark(WithoutPrelude(entrypoint), kPreludeBlock)) {
    shell::ReportNotReadBackAt(entrypoint, place, report);
  }
}

bool TakesRaysThreadCount(const v1::Container& container) {
  return !HasSpelling(container, kPreludeSpelling) && container.env_from().empty() &&
         !HasNamed(container.env(), kThreadsVariable);
}

int64_t RaysThreadCount(const v1::TaskGroup& group) {
  return std::max<int64_t>(AmountsOf(group).millicores.value_or(0) / kMilli, 1);
}

}  // namespace jobglot::ray_job
