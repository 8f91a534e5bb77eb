#include "translators/launch/pod_setup.h"

#include <algorithm>
#include <set>
#include <string>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "translators/core/names.h"
#include "translators/core/shape.h"
#include "translators/launch/differences.h"
#include "translators/launch/embedded.h"
#include "translators/launch/env_vars.h"
#include "translators/launch/pod_needs.h"
#include "translators/shell/blocks.h"

namespace jobglot::launch {
namespace {

// Each group lists the names of all, so the script would grow with the square of their number.
constexpr int kMostNamedGroups = 32;
// How long a pod waits for its turn, if others wait for the pod. Replicas that need the same ports
// of one network never get theirs, so they give up sooner.
constexpr int kSecondsForSamePorts = 30;
constexpr int kSecondsForOtherJobs = 600;

bool AnyUses(absl::Span<const Subject> members, Runtime runtime) {
  return absl::c_any_of(members, [&](const Subject& each) { return each.runtime == runtime; });
}

int64_t MostReplicasOf(const v1::TaskGroup& group) {
  return std::max<int64_t>(ShapeOf(group).replicas, group.max_replicas());
}

// What stands before the index. With several groups it is a JobSet's: JOB-GROUP-0-INDEX.
std::string HostNameStem(const v1::Job& job, int group) {
  constexpr size_t kLongestStem = kMaxDnsLabel - 2;
  std::string stem = job.name().empty() ? "job" : job.name();
  if (job.groups_size() > 1) absl::StrAppend(&stem, "-", job.groups(group).name(), "-0");
  return IsDnsLabel(stem, kLongestStem) ? stem : ToDnsLabel(stem, kLongestStem - 8);
}

std::string NamePodCall(const v1::Job& job, int group, const Manager& manager) {
  const v1::Fact index = IndexInHostName(job.groups(group));
  if (index == v1::FACT_UNSPECIFIED) {
    return absl::StrCat("name_pod \"", manager.facts[v1::FACT_REPLICA_NAME], "\"");
  }
  std::string call =
      absl::StrCat("name_pod \"", HostNameStem(job, group), "-", manager.facts[index], "\"");
  if (index != v1::FACT_RANK) return call;
  absl::StrAppend(&call, " \"", manager.facts[v1::FACT_ALL_HOSTS], "\"");
  for (int i = 0; i < job.groups_size(); ++i) {
    const v1::TaskGroup& peers = job.groups(i);
    const int64_t count = job.groups_size() == 1 ? MostReplicasOf(peers) : ShapeOf(peers).replicas;
    absl::StrAppend(&call, " ", HostNameStem(job, i),
                    count > 1 ? absl::StrCat("-{0..", count - 1, "}") : "-0");
  }
  return call;
}

void WriteHostName(absl::Span<const Subject> members, Lines& out) {
  const Subject& first = members.front();
  Draft& draft = first.draft;
  const v1::Job& job = draft.job();
  const int group = first.id.group;
  if (!NeedsHostNames(job, group)) return;
  const bool is_read = ReadsHostName(job, group);
  if (!NamesPods(job, group) || AnyUses(members, Runtime::kPyxis)) {
    draft.report().Add({Code::kBehaviorDiffers, is_read ? v1::IMPACT_RESULT : v1::IMPACT_HANDLING},
                       ContainerId{group}.Field(),
                       "the host name is the node's, and not the pod's own",
                       "take the index from JOB_COMPLETION_INDEX, or the name from metadata.name");
    return;
  }
  draft.Use(shell::MarkedOnce<embedded::kNamePodSh>("name_pod"));
  out.Add(NamePodCall(job, group, first.manager));
  if (absl::c_any_of(members, [](const Subject& each) { return each.in_apptainer(); })) {
    out.Add(
        absl::StrCat("export ", ExportPrefixOf(draft.site().runtime), "HOSTNAME=\"${pod_name}\""));
  }
  if (AnyUses(members, Runtime::kNone)) {
    draft.Use(shell::MarkedOnce<embedded::kNameOnNodeSh>("name_on_node"));
    out.Add(is_read ? "name_on_node || exit" : "name_on_node");
  }
}

void WriteLocalhost(Draft& draft, int group, Lines& out) {
  const v1::Job& job = draft.job();
  const LocalhostUse use = LocalhostUseOf(job, group);
  if (use == LocalhostUse::kNone) return;
  draft.Use(shell::MarkedOnce<embedded::kLocalhostSh>("localhost"));
  const v1::TaskGroup& pod = job.groups(group);
  const bool has_peers = job.groups_size() > 1 || MostReplicasOf(pod) > 1;
  absl::string_view effect = "such pods take turns on a node, within their time limits";
  if (!has_peers) {
    out.Add("take_turn --exclusive /proc/self/ns/net");
  } else if (use == LocalhostUse::kLikely) {
    out.Add(absl::StrCat("take_turn --exclusive /proc/self/ns/net ", kSecondsForSamePorts));
    effect = "a replica fails if its node has another such pod";
  } else {
    // Nothing says that the replicas stand in each other's way, so they may share a network.
    out.Add(absl::StrCat("take_turn --shared /proc/self/ns/net ", kSecondsForOtherJobs));
    if (draft.site().manager_supervises) {
      effect = "replicas on one node must not listen on the same port";
    } else {
      out.Add(absl::StrCat("take_turn --exclusive /proc/self/ns/uts ", kSecondsForOtherJobs));
    }
  }
  if (const std::set<int32_t> ports = ListeningPortsOf(pod);
      !ports.empty() && (!has_peers || use == LocalhostUse::kLikely)) {
    out.Add(absl::StrCat("need_ports ", absl::StrJoin(ports, " ")));
  }
  if (pod.placement().exclusive()) return;
  draft.report().Add(
      {Code::kBehaviorDiffers, has_peers ? v1::IMPACT_PREREQUISITE : v1::IMPACT_HANDLING},
      GroupField(group),
      absl::StrCat("this pod may use localhost, which is its node's, so ", effect),
      draft.site().manager_supervises
          ? "ask for so many CPUs that no two pods fit on a node"
          : "give it a node of its own, with placement.exclusive or `sbatch --exclusive`");
}

// Podman alone gives a container the user that its image names.
void ReportUser(absl::Span<const Subject> members) {
  const Subject& first = members.front();
  const v1::Job& job = first.draft.job();
  if (job.written_for() != "kubernetes" || AnyUses(members, Runtime::kPodman) ||
      !SeemsToNeedRoot(job, first.id.group)) {
    return;
  }
  first.draft.report().Add(
      {Code::kBehaviorDiffers, v1::IMPACT_PREREQUISITE}, GroupField(first.id.group),
      "the containers run as the user who submits the job, but their commands seem to expect root",
      "install packages and set owners when the image is built, or use container_runtime: podman");
}

bool SharesMemory(absl::Span<const Subject> members) {
  return absl::c_any_of(members, [](const Subject& each) { return each.shares_memory; });
}

// For probes, and for the roots of containers that the supervisor has to kill.
bool NeedsScratch(absl::Span<const Subject> members, bool supervised) {
  return supervised && absl::c_any_of(members, [](const Subject& each) {
           return each.in_apptainer() || each.container.has_startup_probe() ||
                  each.container.has_liveness_probe();
         });
}

}  // namespace

bool NamesPods(const v1::Job& job, int group) {
  return job.groups_size() <= kMostNamedGroups && NeedsHostNames(job, group);
}

bool SetupMakesFolders(absl::Span<const Subject> members, bool supervised) {
  return SharesMemory(members) || NeedsScratch(members, supervised);
}

void WritePodSetup(absl::Span<const Subject> members, bool supervised, Lines& out) {
  const Subject& first = members.front();
  const int64_t grace = GraceOf(first.draft.job().groups(first.id.group));
  if (!supervised && first.in_apptainer() && first.manager.notice_seconds > kUsualGraceSeconds) {
    out.Add(absl::StrCat("pod_grace=", grace));
  }
  WriteLocalhost(first.draft, first.id.group, out);
  WriteHostName(members, out);
  ReportUser(members);
  if (SharesMemory(members)) out.Add("new_folder pod_shm /dev/shm");
  if (NeedsScratch(members, supervised)) out.Add("new_folder pod_scratch");
  if (first.has_gpus && AnyUses(members, Runtime::kPyxis)) {
    // Enroot mounts the driver only for these, which few images set. Slurm limits the devices.
    out.Add("export NVIDIA_VISIBLE_DEVICES=all NVIDIA_DRIVER_CAPABILITIES=compute,utility");
  }
}

}  // namespace jobglot::launch
