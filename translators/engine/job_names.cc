#include "translators/engine/job_names.h"

#include <filesystem>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "translators/core/printable.h"
#include "translators/document/parse.h"

namespace jobglot {
namespace {

// What the document makes on a cluster. Empty if any number of it may exist, as of a batch script.
std::string ObjectOf(const v1::Document& written) {
  Report ignored;
  const auto nodes = document::Parse(written.content(), {}, ignored);
  if (!nodes.ok() || nodes->size() != 1) return "";
  const document::Node& root = nodes->front();
  if (const absl::string_view id = root.TextAt("submission_id"); !id.empty())
    return absl::StrCat("the submission \"", id, "\"");
  const document::Node& metadata = document::Below(root, {"metadata"});
  const absl::string_view name = metadata.TextAt("name");
  const absl::string_view name_space = metadata.TextAt("namespace");
  if (name.empty() || root.TextAt("kind").empty()) return "";
  return absl::StrCat("the ", root.TextAt("kind"), " \"", name_space, name_space.empty() ? "" : "/",
                      name, "\"");
}

}  // namespace

void NameJobAfterFile(const Input& input, const Backend& target, v1::Job& job, Report& report) {
  if (!job.name().empty() || input.script_name.empty()) return;
  if (input.source == &target || target.traits().neutral) return;
  job.set_name(input.script_name);
  report.Add(Code::kAssumed, "name",
             absl::StrCat("the script states no name, so the job is called ", Quoted(job.name()),
                          ", as ", input.source->traits().submit_command, " would call it"));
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

std::vector<NameClash> FindNameClashes(absl::Span<const WrittenDocument> documents) {
  constexpr size_t kLongestShown = 200;
  std::vector<NameClash> clashes;
  absl::flat_hash_map<std::string, size_t> first_makers;
  for (size_t i = 0; i < documents.size(); ++i) {
    const std::string object = ObjectOf(*documents[i].document);
    if (object.empty()) continue;
    const size_t first = first_makers.emplace(object, i).first->second;
    const bool is_shared = !documents[i].holds_job &&
                           documents[first].document->content() == documents[i].document->content();
    if (first != i && !is_shared) clashes.push_back({first, i, Printable(object, kLongestShown)});
  }
  return clashes;
}

}  // namespace jobglot
