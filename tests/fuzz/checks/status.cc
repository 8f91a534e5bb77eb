#include "absl/status/status.h"

#include <string>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "tests/fuzz/checks/checks.h"

namespace jobglot::fuzz {

Faults CheckStatus(absl::string_view input) {
  const Engine engine;
  Faults faults;
  for (const std::string format : {"", "kubernetes", "slurm", "ray", "gridengine", "htcondor"}) {
    v1::TranslateStatusRequest request;
    request.mutable_source()->set_format(format);
    request.mutable_source()->set_raw_content(std::string(input));
    v1::TranslateStatusResponse response;
    const absl::Status status = engine.TranslateStatus(request, response);
    const bool has_gap =
        !status.ok() || absl::c_any_of(response.statuses(), [](const v1::JobStatus& each) {
          return each.phase() == v1::PHASE_UNSPECIFIED;
        });
    if (has_gap && absl::c_none_of(response.diagnostics(), [](const v1::Diagnostic& each) {
          return each.severity() >= v1::SEVERITY_WARNING;
        }))
      faults.push_back({absl::StrCat(format, " gives no phase, and no reason for that"),
                        response.DebugString()});
    if (!v1::TranslateStatusResponse().ParseFromString(response.SerializeAsString()))
      faults.push_back(
          {absl::StrCat(format, " gives a reply that no client can read"), response.DebugString()});
  }
  return faults;
}

}  // namespace jobglot::fuzz
