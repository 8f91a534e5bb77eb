#include "translators/engine/detect.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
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

std::pair<const Backend*, Likeness> MostLike(const Sample& sample, const Registry& backends) {
  std::pair<const Backend*, Likeness> best = {nullptr, Likeness::kNone};
  for (const auto& backend : backends.all()) {
    const Likeness likeness = backend->format.recognize(sample);
    if (likeness > best.second) best = {backend.get(), likeness};
  }
  return best;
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
  if (const auto [backend, likeness] = MostLike(sample, backends); likeness == Likeness::kCertain) {
    return backend;
  }
  sample = SampleOf(text, parsed.emplace(text, limits, &report).documents());
  const auto [backend, likeness] = MostLike(sample, backends);
  if (likeness <= Likeness::kPossible && RefuseOtherToolsFile(sample, report)) return nullptr;
  if (backend != nullptr) return backend;

  // A syntax error is the likelier cause, so it goes first.
  parsed->Take(report).IgnoreError();
  if (report.Has(Code::kLimitExceeded)) return nullptr;
  report.AddAt(Code::kUnknownFormat, {}, "the file's format cannot be told from its text",
               absl::StrCat("name it: ", absl::StrJoin(backends.names(), ", ")));
  return nullptr;
}

}  // namespace jobglot
