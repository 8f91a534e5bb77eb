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

namespace jobglot::launch {
namespace {

// Each group lists the names of all, so the script would grow with the square of their number.
constexpr int kMostNamedGroups = 32;
// How long a replica of a job with several waits for the lock on its node's localhost. If replicas
// need the same ports, one may hold the lock until the job ends, so the others give up sooner.
constexpr int kSecondsForSamePorts = 30;
constexpr int kSecondsForOtherJobs = 600;

int64_t MostReplicasOf(const v1::TaskGroup& group) {
  return std::max<int64_t>(ShapeOf(group).replicas, group.max_replicas());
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

void WriteHostName(absl::Span<const ContainerContext> containers, Lines& out) {
  const ContainerContext& first = containers.front();
  ScriptBuilder& builder = first.builder;
  const v1::Job& job = builder.job();
  const int group = first.id.group;
  if (!NeedsHostNames(job, group)) return;
  const bool is_read = ReadsHostName(job, group);
  if (!SetsHostNames(job, group) || AnyUses(containers, ContainerRuntime::kPyxis)) {
    builder.report().Add(
        {Code::kBehaviorDiffers, is_read ? v1::IMPACT_RESULT : v1::IMPACT_HANDLING},
        ContainerId{group}.Field(), "the host name is the node's, and not the pod's own",
        "take the index from JOB_COMPLETION_INDEX, or the name from metadata.name");
    return;
  }
  builder.AddHelper<embedded::kNamePodSh>("name_pod");
  out.Add(NamePodCall(job, group, first.manager));
  if (absl::c_any_of(containers,
                     [](const ContainerContext& each) { return each.in_apptainer(); })) {
    out.Add(absl::StrCat("export ", ExportPrefixOf(builder.site().runtime),
                         "HOSTNAME=\"${pod_name}\""));
  }
  if (AnyUses(containers, ContainerRuntime::kNone)) {
    builder.AddHelper<embedded::kNameOnNodeSh>("name_on_node");
    out.Add(is_read ? "name_on_node || exit" : "name_on_node");
  }
}

void WriteLocalhost(ScriptBuilder& builder, int group, Lines& out) {
  const v1::Job& job = builder.job();
  const LocalhostUse use = LocalhostUseOf(job, group);
  if (use == LocalhostUse::kNone) return;
  builder.AddHelper<embedded::kLocalhostSh>("localhost");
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
    if (builder.site().manager_supervises) {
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
  builder.report().Add(
      {Code::kBehaviorDiffers, has_peers ? v1::IMPACT_PREREQUISITE : v1::IMPACT_HANDLING},
      GroupField(group),
      absl::StrCat("this pod may use localhost, which is its node's, so ", effect),
      builder.site().manager_supervises
          ? "ask for so many CPUs that no two pods fit on a node"
          : "give it a node of its own, with placement.exclusive or `sbatch --exclusive`");
}

// Warns if the containers seem to need root. Only Podman runs them as their image's user.
void ReportUser(absl::Span<const ContainerContext> containers) {
  const ContainerContext& first = containers.front();
  const v1::Job& job = first.builder.job();
  if (job.written_for() != "kubernetes" || AnyUses(containers, ContainerRuntime::kPodman) ||
      !SeemsToNeedRoot(job, first.id.group)) {
    return;
  }
  first.builder.report().Add(
      {Code::kBehaviorDiffers, v1::IMPACT_PREREQUISITE}, GroupField(first.id.group),
      "the containers run as the user who submits the job, but their commands seem to expect root",
      "install packages and set owners when the image is built, or use container_runtime: podman");
}

bool SharesMemory(absl::Span<const ContainerContext> containers) {
  return absl::c_any_of(containers,
                        [](const ContainerContext& each) { return each.shares_memory; });
}

// Whether the supervisor needs a temporary folder: for the state of probes, or for the root file
// systems of Apptainer's containers, which cannot remove their own when they are killed.
bool NeedsScratch(absl::Span<const ContainerContext> containers) {
  return absl::c_any_of(containers, [](const ContainerContext& each) {
    return each.in_apptainer() || each.container.has_startup_probe() ||
           each.container.has_liveness_probe();
  });
}

}  // namespace

std::string HostNameStem(const v1::Job& job, int group) {
  constexpr size_t kLongestStem = kMaxDnsLabel - 2;
  std::string stem = job.name().empty() ? "job" : job.name();
  if (job.groups_size() > 1) absl::StrAppend(&stem, "-", job.groups(group).name(), "-0");
  return IsDnsLabel(stem, kLongestStem) ? stem : ToDnsLabel(stem, kLongestStem - 8);
}

bool SetsHostNames(const v1::Job& job, int group) {
  return job.groups_size() <= kMostNamedGroups && NeedsHostNames(job, group);
}

bool SetupMakesFolders(absl::Span<const ContainerContext> containers) {
  return SharesMemory(containers) || NeedsScratch(containers);
}

void WritePodSetup(absl::Span<const ContainerContext> containers, bool supervised, Lines& out) {
  const ContainerContext& first = containers.front();
  const int64_t grace = GraceOf(first.builder.job().groups(first.id.group));
  if (!supervised && first.in_apptainer() && first.manager.notice_seconds > kUsualGraceSeconds) {
    out.Add(absl::StrCat("pod_grace=", grace));
  }
  WriteLocalhost(first.builder, first.id.group, out);
  WriteHostName(containers, out);
  ReportUser(containers);
  if (SharesMemory(containers)) out.Add("new_folder pod_shm /dev/shm");
  if (supervised && NeedsScratch(containers)) out.Add("new_folder pod_scratch");
  if (first.has_gpus && AnyUses(containers, ContainerRuntime::kPyxis)) {
    // Enroot mounts the driver only for these, which few images set. Slurm limits the devices.
    out.Add("export NVIDIA_VISIBLE_DEVICES=all NVIDIA_DRIVER_CAPABILITIES=compute,utility");
  }
}

}  // namespace jobglot::launch
