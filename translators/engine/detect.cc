#include "translators/engine/detect.h"

#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "translators/core/backend.h"
#include "translators/core/codes.h"
#include "translators/core/limits.h"
#include "translators/core/registry.h"
#include "translators/core/report.h"
#include "translators/document/node.h"
#include "translators/document/parse.h"
#include "translators/engine/other_tools.h"

namespace jobglot {
namespace {

void AddObjects(const document::Node& node, Sample& sample) {
  const document::Node* items = node.is_list() ? &node : node.Find("items");
  if (items != nullptr && items->is_list()) {
    for (const document::Node& item : items->children()) AddObjects(item, sample);
  } else if (node.is_map()) {
    Sample::Object& object = sample.objects.emplace_back();
    object.api_version = std::string(node.TextAt("apiVersion"));
    object.kind = std::string(node.TextAt("kind"));
    for (const document::Node& entry : node.children()) object.keys.push_back(entry.key());
  }
}

// The backends that recognize a sample best.
struct Candidates {
  std::vector<const Backend*> backends;
  Likeness likeness = Likeness::kNone;
};

Candidates MostLike(const Sample& sample, const Registry& backends) {
  Candidates best;
  for (const auto& backend : backends.all()) {
    const Likeness likeness = backend->format.recognize(sample);
    if (likeness > best.likeness) best = {{}, likeness};
    if (likeness == best.likeness && likeness != Likeness::kNone)
      best.backends.push_back(backend.get());
  }
  return best;
}

// The first one, unless the text is a script with directives for several managers.
const Backend* Choose(const Candidates& candidates, Report& report) {
  std::vector<absl::string_view> managers;
  for (const Backend* backend : candidates.backends) {
    if (!backend->format.submit_command.empty()) managers.emplace_back(backend->name());
  }
  if (managers.size() < 2 || candidates.likeness < Likeness::kLikely)
    return candidates.backends.front();
  report.AddAt(Code::kUnknownFormat, {},
               absl::StrCat("the script has directives for ", absl::StrJoin(managers, " and for ")),
               absl::StrCat("say which count: --from ", absl::StrJoin(managers, " or --from ")));
  return nullptr;
}

}  // namespace

Sample SampleOf(absl::string_view text, absl::Span<const document::Node> documents) {
  Sample sample{.text = text};
  for (const document::Node& node : documents) AddObjects(node, sample);
  return sample;
}

const Backend* DetectFormat(absl::string_view text, const Registry& backends, const Limits& limits,
                            std::optional<document::Parsed>& parsed, Report& report) {
  Sample sample{.text = text};
  if (const Candidates best = MostLike(sample, backends); best.likeness == Likeness::kCertain)
    return Choose(best, report);
  sample = SampleOf(text, parsed.emplace(text, limits, &report).documents());
  const Candidates best = MostLike(sample, backends);
  if (best.likeness <= Likeness::kPossible && RefuseOtherToolsFile(sample, report)) return nullptr;
  if (!best.backends.empty()) return Choose(best, report);
  // A syntax error is the likelier cause, so it goes first.
  parsed->Take(report).IgnoreError();
  if (report.Has(Code::kLimitExceeded)) return nullptr;
  report.AddAt(Code::kUnknownFormat, {}, "the file's format cannot be told from its text",
               absl::StrCat("name it: ", absl::StrJoin(backends.names(), ", ")));
  return nullptr;
}

}  // namespace jobglot
