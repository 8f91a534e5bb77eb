#include "translators/launch/pod_needs.h"

#include <array>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "translators/core/job_fields.h"

namespace jobglot::launch {
namespace {

using Texts = absl::Span<const absl::string_view>;

constexpr auto kLocalhostNames =
    std::to_array<absl::string_view>({"localhost", "127.0.0.1", "[::1]"});
constexpr auto kHostNameReaders =
    std::to_array<absl::string_view>({"hostname", "HOSTNAME", "uname -n", "getfqdn"});
constexpr auto kRootCommands = std::to_array<absl::string_view>(
    {"chown", "gosu", "su-exec", "runuser", "useradd", "adduser", "id -u", "apt-get install",
     "apt install", "apk add", "yum install", "dnf install"});
// Config maps are searched again for each group, so only in jobs of a usual size.
constexpr int kMostGroupsSearched = 16;

template <typename Test>
bool AnyContainer(const v1::TaskGroup& group, Test test) {
  return absl::c_any_of(group.init_containers(), test) || absl::c_any_of(group.containers(), test);
}

// Whether the group's commands, variables or config maps hold one of the names. Wrappers, which are
// mostly generated, and NO_PROXY do not count.
bool MentionsAny(const v1::Job& job, int group, Texts names) {
  const auto has = [&](absl::string_view text) {
    return absl::c_any_of(names,
                          [&](absl::string_view name) { return absl::StrContains(text, name); });
  };
  const auto in_variable = [&](const v1::EnvVar& variable) {
    return has(variable.value()) && !absl::EqualsIgnoreCase(variable.name(), "no_proxy");
  };
  const auto in_container = [&](const v1::Container& container) {
    return absl::c_any_of(container.command(), has) || absl::c_any_of(container.args(), has) ||
           has(container.script()) || absl::c_any_of(container.env(), in_variable);
  };
  const auto in_map = [&](const v1::ConfigMap& map) {
    return absl::c_any_of(map.data(), [&](const auto& entry) { return has(entry.second); });
  };
  return AnyContainer(job.groups(group), in_container) ||
         (job.groups_size() <= kMostGroupsSearched && absl::c_any_of(job.config_maps(), in_map));
}

bool RunsSideBySide(const v1::TaskGroup& group) {
  return group.containers_size() > 1 ||
         absl::c_any_of(group.init_containers(),
                        [](const v1::Container& container) { return container.sidecar(); });
}

}  // namespace

LocalhostUse LocalhostUseOf(const v1::Job& job, int group) {
  const v1::TaskGroup& pod = job.groups(group);
  if (RunsSideBySide(pod)) {
    return !ListeningPortsOf(pod).empty() || MentionsAny(job, group, kLocalhostNames)
               ? LocalhostUse::kLikely
               : LocalhostUse::kPossible;
  }
  const bool probes_port = AnyContainer(pod, [](const v1::Container& container) {
    return container.startup_probe().port() > 0 || container.liveness_probe().port() > 0;
  });
  // A program that was written for a node has always shared that node's localhost.
  const bool is_pod = !pod.containers().empty() && !pod.containers(0).image().empty() &&
                      (job.written_for().empty() || job.written_for() == "kubernetes");
  return probes_port || (is_pod && MentionsAny(job, group, kLocalhostNames))
             ? LocalhostUse::kPossible
             : LocalhostUse::kNone;
}

std::set<int32_t> ListeningPortsOf(const v1::TaskGroup& group) {
  std::set<int32_t> ports;
  for (const auto* containers : {&group.init_containers(), &group.containers()}) {
    for (const v1::Container& container : *containers) {
      ports.insert({container.startup_probe().port(), container.liveness_probe().port()});
      for (const v1::Port& port : container.ports()) {
        if (port.protocol() <= v1::PROTOCOL_TCP) ports.insert(port.port());
      }
    }
  }
  ports.erase(0);
  return ports;
}

v1::Fact IndexInHostName(const v1::TaskGroup& group) {
  for (const v1::Container& container : group.containers()) {
    for (const v1::EnvVar& variable : container.env()) {
      const bool is_index =
          variable.fact() == v1::FACT_RANK || variable.fact() == v1::FACT_ARRAY_INDEX;
      if (is_index && variable.name() == "JOB_COMPLETION_INDEX") return variable.fact();
    }
  }
  return v1::FACT_UNSPECIFIED;
}

bool ReadsHostName(const v1::Job& job, int group) {
  return MentionsAny(job, group, kHostNameReaders);
}

bool NeedsHostNames(const v1::Job& job, int group) {
  const v1::TaskGroup& pod = job.groups(group);
  const bool has_several = job.has_array() || job.groups_size() > 1 || pod.replicas() > 1;
  const bool were_pods = job.written_for() == "kubernetes" || HasSpelling(job, kOwnHostNames);
  return IndexInHostName(pod) != v1::FACT_UNSPECIFIED ||
         (has_several && were_pods && ReadsHostName(job, group));
}

bool SeemsToNeedRoot(const v1::Job& job, int group) {
  return MentionsAny(job, group, kRootCommands);
}

bool HasProbes(const v1::TaskGroup& group) {
  return AnyContainer(group, [](const v1::Container& container) {
    return container.has_startup_probe() || container.has_liveness_probe();
  });
}

}  // namespace jobglot::launch
