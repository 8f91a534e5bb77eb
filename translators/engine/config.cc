#include "translators/engine/config.h"

#include <map>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "translators/engine/assemble.h"

namespace jobglot {

absl::StatusOr<std::shared_ptr<const Catalog>> LoadCatalog(absl::Span<const ConfigFile> files,
                                                           const LoadOptions& options,
                                                           std::vector<ConfigFinding>* findings) {
  auto catalog = std::make_shared<Catalog>(*BuiltinCatalog());
  std::vector<Report> reports(files.size());
  std::vector<ConfigSource> sources(files.size());
  std::vector<ReportedSource> readable;
  std::vector<absl::string_view> served;
  for (size_t i = 0; i < files.size(); ++i) {
    served.emplace_back(files[i].bytes);
    auto source = ReadConfigSource(files[i], catalog->backends, Limits(), reports[i]);
    if (source.ok()) readable.push_back({&(sources[i] = *std::move(source)), &reports[i]});
  }

  // The variables that profiles read are a part of what is served.
  std::map<std::string, std::string> variables;
  LoadOptions recording = options;
  recording.environment = [&](const std::string& name) {
    std::optional<std::string> value =
        options.environment ? options.environment(name) : std::nullopt;
    variables.emplace(name, absl::StrCat(name, "=", value.value_or("")));
    return value;
  };
  // With a file missing, most of what joining would find would only follow from that.
  if (readable.size() == files.size()) AssembleCatalog(readable, recording, *catalog);
  for (const auto& [name, assignment] : variables) served.emplace_back(assignment);
  catalog->revision = RevisionOf(std::move(served));

  std::string failures;
  for (size_t i = 0; i < files.size(); ++i) {
    if (reports[i].has_errors()) {
      absl::StrAppend(&failures, failures.empty() ? "" : "; ", files[i].name, ": ",
                      reports[i].status().message());
    }
    if (findings == nullptr) continue;
    for (v1::Diagnostic& each : reports[i].Release())
      findings->push_back({files[i].name, std::move(each)});
  }
  if (!failures.empty()) return absl::InvalidArgumentError(failures);
  return catalog;
}

}  // namespace jobglot
