#include "translators/backends/slurm/partitions/applicant.h"

#include <iterator>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "translators/backends/slurm/partitions/request.h"
#include "translators/batch/header/directives.h"
#include "translators/batch/node_request.h"
#include "translators/batch/site/admission.h"
#include "translators/batch/site/cluster.h"
#include "translators/batch/site/request.h"
#include "translators/core/report.h"

namespace jobglot::batch::slurm {
namespace {

void AddToConstraint(const std::vector<absl::string_view>& features, std::string field,
                     Directives& directives) {
  std::string constraint(directives.ValueOf("constraint"));
  // Slurm does not nest parentheses.
  if (absl::StrContains(constraint, '|') && constraint.find_first_of("([") == std::string::npos) {
    constraint = absl::StrCat("(", constraint, ")");
  }
  for (const absl::string_view feature : features) {
    if (absl::c_linear_search(absl::StrSplit(constraint, '&'), feature)) continue;
    absl::StrAppend(&constraint, constraint.empty() ? "" : "&", feature);
  }
  if (!features.empty()) directives.Set("constraint", std::move(constraint), std::move(field));
}

// Slurm refuses a name that no node of the cluster has, even where the job could do without it.
std::string UnknownName(const Request& request, const Partitions& partitions) {
  const Cluster* cluster = partitions.printed;
  if (cluster == nullptr || !cluster->described ||
      (partitions.stated != nullptr && !partitions.stated->partitions.empty())) {
    return "";
  }
  for (const FeatureTerm& term : request.constraint) {
    if (cluster->features.contains(term.feature)) continue;
    return absl::StrCat("no node has the feature ", Quoted(term.feature));
  }
  for (const std::string& host : request.excluded) {
    if (!cluster->hosts.contains(host)) return absl::StrCat("there is no node ", Quoted(host));
  }
  return "";
}

// What is wrong whichever partition the job names; empty if nothing.
std::string ClusterRefusal(const Request& request, const Partitions& partitions) {
  if (!request.contradiction.empty()) return request.contradiction;
  for (const std::string& host : request.listed) {
    if (!absl::c_binary_search(request.excluded, host)) continue;
    return absl::StrCat("both --nodelist and --exclude name ", Quoted(host));
  }
  // Later releases choose among the listed nodes.
  int version = partitions.Version();
  if (version == 0 && partitions.printed != nullptr) version = partitions.printed->node_version;
  if (version != 0 && version < 2302 && std::ssize(request.listed) > request.stated_max_nodes) {
    return "--nodelist names more nodes than --nodes allows";
  }
  return UnknownName(request, partitions);
}

}  // namespace

void AdmitDirectives(const v1::Job& job, const Partitions& partitions,
                     std::vector<Directives>& components, Report& report) {
  const Applicant applicant = {
      .queue = [&](int group) { return std::string(components[group].ValueOf("partition")); },
      .request =
          [&](int group) {
            Request request = RequestOf(absl::MakeConstSpan(components).first(group + 1));
            request.contradiction = ClusterRefusal(request, partitions);
            return request;
          },
      .require_features =
          [&](int group, const auto& features, std::string field) {
            AddToConstraint(features, std::move(field), components[group]);
          },
      .doubt =
          [&](int group) {
            return components[group].Find("clusters") == nullptr
                       ? ""
                       : "--clusters may send it to another cluster";
          },
      .how_to_ask = "ask the cluster with `sbatch --test-only`"};
  AdmitToPartitions(job, partitions, applicant, report);
}

}  // namespace jobglot::batch::slurm
