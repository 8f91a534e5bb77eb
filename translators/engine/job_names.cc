#include "translators/engine/job_names.h"

#include <filesystem>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "translators/core/printable.h"

namespace jobglot {

void NameJobAfterFile(const Input& input, const Backend& target, v1::Job& job, Report& report) {
  if (!job.name().empty() || input.script_name.empty()) return;
  if (input.source == &target || target.traits.is_neutral()) return;
  job.set_name(input.script_name);
  report.Add(Code::kAssumed, "name",
             absl::StrCat("the script states no name, so the job is called ", Quoted(job.name()),
                          ", as ", input.source->format.submit_command, " would call it"));
}

void NameDocumentsAfterFile(const Input& input, const v1::Job& job,
                            std::vector<v1::Document>& documents) {
  if (!job.name().empty() || input.script_name.empty()) return;
  constexpr absl::string_view kUnnamed = "job";
  const std::string stem = std::filesystem::path(input.script_name).stem();
  for (v1::Document& document : documents) {
    if (absl::StartsWith(document.name(), kUnnamed))
      document.mutable_name()->replace(0, kUnnamed.size(), stem);
  }
}

std::vector<NameClash> FindNameClashes(absl::Span<const WrittenDocument> documents,
                                       const Backend& writer) {
  constexpr size_t kLongestShown = 200;
  std::vector<NameClash> clashes;
  absl::flat_hash_map<std::string, size_t> first_makers;
  for (size_t i = 0; writer.format.object_of && i < documents.size(); ++i) {
    const std::string object = writer.format.object_of(*documents[i].document);
    if (object.empty()) continue;
    const size_t first = first_makers.emplace(object, i).first->second;
    const bool is_shared = !documents[i].holds_job &&
                           documents[first].document->content() == documents[i].document->content();
    if (first != i && !is_shared) clashes.push_back({first, i, Printable(object, kLongestShown)});
  }
  return clashes;
}

}  // namespace jobglot
