#include "clients/cli/name_clashes.h"

#include <map>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "translators/core/allowances.h"
#include "translators/engine/job_names.h"

namespace jobglot::cli {

bool ReportClashesAmongFiles(const Options& options, absl::Span<const Input> inputs,
                             absl::Span<v1::TranslateResponse> responses) {
  const Backend* writer = BuiltinCatalog()->backends.Find(options.to);
  if (inputs.size() < 2 || writer == nullptr) return false;
  std::vector<WrittenDocument> documents;
  std::vector<size_t> owners;
  for (size_t i = 0; i < responses.size(); ++i) {
    for (const v1::Document& document : responses[i].documents()) {
      documents.push_back({&document, &document == &*responses[i].documents().rbegin()});
      owners.push_back(i);
    }
  }
  // One for each input: the last, since a job's own document follows those that serve it.
  std::map<size_t, NameClash> clashes;
  for (NameClash& clash : FindNameClashes(documents, *writer)) {
    const size_t owner = owners[clash.later];
    if (owners[clash.earlier] != owner) clashes[owner] = std::move(clash);
  }
  // One stream is submitted at once, so a job is lost. Separate files may be submitted in turn.
  const bool one_stream = options.output_dir.empty() && !options.json;
  const Allowances allowances(options.allow);
  bool refused = false;
  for (const auto& [owner, clash] : clashes) {
    Report report;
    report.set_allowances(&allowances);
    report.Add({Code::kBehaviorDiffers, one_stream ? v1::IMPACT_RESULT : v1::IMPACT_HANDLING},
               "name",
               absl::StrCat(Quoted(inputs[owners[clash.earlier]].label), " makes ", clash.object,
                            " too, and only one of that name can exist"),
               "rename one in its file, or convert it alone with --name");
    if (options.strict) report.RefuseLoss();
    report.EnforceRefusals();
    refused = refused || report.has_errors();
    for (v1::Diagnostic& each : report.Release())
      *responses[owner].add_diagnostics() = std::move(each);
  }
  return refused;
}

}  // namespace jobglot::cli
