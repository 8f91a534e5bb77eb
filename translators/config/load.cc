#include "translators/config/load.h"

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "translators/core/status_macros.h"

namespace jobglot::config {

absl::Status RequireValid(const Configuration& configuration, Findings* findings) {
  std::vector<std::string> failures;
  for (const v1::ConfigSource& source : configuration.statuses()) {
    Report report;
    for (const v1::Diagnostic& finding : source.diagnostics()) {
      report.Adopt(finding);
      if (findings != nullptr) findings->push_back(finding);
    }
    if (report.has_errors())
      failures.push_back(absl::StrCat(source.name(), ": ", report.status().message()));
  }
  return failures.empty() ? absl::OkStatus()
                          : absl::InvalidArgumentError(absl::StrJoin(failures, "; "));
}

absl::StatusOr<std::shared_ptr<const Catalog>> LoadCatalog(absl::Span<const File> files,
                                                           const Policy& policy,
                                                           Findings* findings) {
  Sources sources;
  for (const File& file : files)
    sources.push_back(std::make_shared<const Source>(SourceOfFile(file)));
  const Configuration configuration = Configuration(policy).With(sources);
  JOBGLOT_RETURN_IF_ERROR(RequireValid(configuration, findings));
  return configuration.MakeCatalog();
}

}  // namespace jobglot::config
