#include "translators/backends/kubernetes/kinds/merge_groups.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "google/protobuf/util/message_differencer.h"
#include "jobglot/v1/job.pb.h"
#include "translators/backends/kubernetes/kinds/expectations.h"
#include "translators/backends/kubernetes/kinds/host_name_use.h"
#include "translators/backends/kubernetes/kinds/kind_parts.h"
#include "translators/core/codes.h"
#include "translators/core/job_fields.h"
#include "translators/core/job_lists.h"
#include "translators/core/names.h"
#include "translators/core/references.h"
#include "translators/core/report.h"
#include "translators/core/shape.h"
#include "translators/core/status_macros.h"
#include "translators/document/cursor.h"
#include "translators/document/node.h"
#include "translators/kube/pod/native.h"
#include "translators/kube/pod/schema.h"
#include "translators/shell/container_call.h"

namespace jobglot::kubernetes {
namespace {

using document::Node;
using google::protobuf::util::MessageDifferencer;

constexpr auto kSameMessage = [](const auto& a, const auto& b) {
  return MessageDifferencer::Equals(a, b);
};

absl::Status DifferIn(absl::string_view what) {
  return absl::FailedPreconditionError(absl::StrCat("they differ in their ", what));
}

// Adds the items that `into` lacks. False if two different items have the same key.
template <typename Items, typename Key>
bool UniteItems(const Items& from, Items& into, Key key) {
  for (const auto& item : from) {
    const auto same =
        absl::c_find_if(into, [&](const auto& each) { return key(each) == key(item); });
    if (same == into.end()) {
      *into.Add() = item;
    } else if (!kSameMessage(*same, item)) {
      return false;
    }
  }
  return true;
}

// Returns the key of a setting that has two values, or nothing.
std::string UniteSettings(const Node& from, Node& into) {
  for (const Node& setting : from.children()) {
    Node* own = into.Find(setting.key());
    if (own == nullptr) {
      into.Add(setting.key(), setting);
    } else if (own->is_map() && setting.is_map()) {
      if (std::string clash = UniteSettings(setting, *own); !clash.empty()) return clash;
    } else if (*own != setting) {
      return setting.key();
    }
  }
  return "";
}

template <typename Message>
absl::Status UniteNatives(const Message& from, Message& into) {
  Node united = pod::NativeNode(into, pod::kManager);
  const std::string clash = UniteSettings(pod::NativeNode(from, pod::kManager), united);
  if (!clash.empty()) return DifferIn(Quoted(clash));
  pod::SetNative(united, pod::kManager, *into.mutable_native_configs());
  for (const auto& [manager, settings] : from.native_configs()) {
    if (manager == pod::kManager) continue;
    if (!kSameMessage(into.mutable_native_configs()->insert({manager, settings}).first->second,
                      settings)) {
      return DifferIn("native settings");
    }
  }
  return absl::OkStatus();
}

bool Covers(const v1::Container& large, const v1::Container& small) {
  const Amounts a = AmountsOf(large, Shape());
  const Amounts b = AmountsOf(small, Shape());
  return a.millicores >= b.millicores && a.memory_cap_bytes >= b.memory_cap_bytes &&
         a.milligpus >= b.milligpus && a.disk_bytes >= b.disk_bytes &&
         absl::c_all_of(
             small.limits().other(),
             [&](const auto& each) { return large.limits().other().contains(each.first); }) &&
         absl::c_all_of(small.resources().other(), [&](const auto& each) {
           return large.resources().other().contains(each.first);
         });
}

absl::Status UniteResources(const v1::Container& from, v1::Container& into) {
  if (Covers(into, from)) return absl::OkStatus();
  if (!Covers(from, into)) return DifferIn("resources, and neither has the most of all");
  *into.mutable_resources() = from.resources();
  *into.mutable_limits() = from.limits();
  return absl::OkStatus();
}

// All of a pod but its placement, and its main container's command, variables and resources.
absl::Status UnitePods(const v1::TaskGroup& from, v1::TaskGroup& into) {
  const v1::Container& theirs = from.containers(0);
  v1::Container& ours = *into.mutable_containers(0);
  if (theirs.image() != ours.image()) return DifferIn("images");
  if (!absl::c_equal(from.init_containers(), into.init_containers(), kSameMessage))
    return DifferIn("init containers");
  if (!std::equal(from.containers().begin() + 1, from.containers().end(),
                  into.containers().begin() + 1, into.containers().end(), kSameMessage)) {
    return DifferIn("further containers");
  }
  if (!kSameMessage(theirs.startup_probe(), ours.startup_probe()) ||
      !kSameMessage(theirs.liveness_probe(), ours.liveness_probe())) {
    return DifferIn("probes");
  }
  if (!UniteItems(from.volumes(), *into.mutable_volumes(),
                  [](const v1::Volume& each) { return each.name(); }) ||
      !UniteItems(theirs.mounts(), *ours.mutable_mounts(),
                  [](const v1::Mount& each) { return each.path(); })) {
    return DifferIn("volumes");
  }
  if (!UniteItems(theirs.ports(), *ours.mutable_ports(), [](const v1::Port& each) {
        return each.name().empty() ? absl::StrCat(each.port()) : each.name();
      })) {
    return DifferIn("ports");
  }
  if (from.termination_grace().seconds() > into.termination_grace().seconds()) {
    *into.mutable_termination_grace() = from.termination_grace();
  }
  into.mutable_labels()->insert(from.labels().begin(), from.labels().end());
  into.mutable_annotations()->insert(from.annotations().begin(), from.annotations().end());
  JOBGLOT_RETURN_IF_ERROR(UniteNatives(theirs, ours));
  return UniteNatives(from, into);
}

bool HaveSameSources(const v1::Container& a, const v1::Container& b) {
  return absl::c_equal(a.env_from(), b.env_from(), kSameMessage);
}

// The groups, with references in the first container of all if any has them.
std::vector<v1::TaskGroup> WithSameSyntax(const v1::Job& job) {
  std::vector<v1::TaskGroup> groups(job.groups().begin(), job.groups().end());
  const auto expands = [](const v1::TaskGroup& each) {
    return each.containers(0).expand_references();
  };
  if (absl::c_none_of(groups, expands)) return groups;
  for (v1::TaskGroup& group : groups) {
    if (expands(group)) continue;
    v1::Container& container = *group.mutable_containers(0);
    container.set_expand_references(true);
    for (std::string& word : *container.mutable_command()) word = EscapeReferences(word);
    for (std::string& word : *container.mutable_args()) word = EscapeReferences(word);
    for (v1::EnvVar& variable : *container.mutable_env()) {
      if (variable.has_value()) variable.set_value(EscapeReferences(variable.value()));
    }
  }
  return groups;
}

bool HasVariable(const v1::TaskGroup& group, const v1::EnvVar& variable) {
  return absl::c_any_of(group.containers(0).env(),
                        [&](const v1::EnvVar& each) { return kSameMessage(each, variable); });
}

// What the group's first container runs, behind `env` with the variables that not all groups have.
absl::StatusOr<std::vector<std::string>> OwnWordsOf(const v1::TaskGroup& group,
                                                    absl::Span<const v1::TaskGroup> all) {
  const v1::Container& container = group.containers(0);
  std::vector<std::string> words;
  for (const v1::EnvVar& variable : container.env()) {
    if (variable.fact() >= v1::FACT_RANK && variable.fact() <= v1::FACT_HOSTS)
      return DifferIn(absl::StrCat("variable ", Quoted(variable.name()),
                                   ", which holds a pod's place in its own group"));
    if (absl::c_all_of(all, [&](const v1::TaskGroup& each) { return HasVariable(each, variable); }))
      continue;
    if (!variable.has_value() || !IsShellName(variable.name()) ||
        Mentions(container, absl::StrCat("$(", variable.name(), ")"))) {
      return DifferIn(absl::StrCat("variable ", Quoted(variable.name())));
    }
    if (words.empty()) words.emplace_back("env");
    words.push_back(absl::StrCat(variable.name(), "=", variable.value()));
  }
  for (std::string& word : shell::CommandLineOf(container)) words.push_back(std::move(word));
  words.insert(words.end(), container.args().begin(), container.args().end());
  return words;
}

absl::Status UniteCommands(absl::Span<const v1::TaskGroup> groups, v1::Container& merged,
                           std::vector<Part>& parts) {
  std::vector<std::vector<std::string>> lines;
  for (const v1::TaskGroup& group : groups) {
    JOBGLOT_ASSIGN_OR_RETURN(lines.emplace_back(), OwnWordsOf(group, groups));
  }
  const auto has_program = [](const v1::TaskGroup& each) { return HasProgram(each.containers(0)); };
  const bool all_have_programs = absl::c_all_of(groups, has_program);
  if (absl::c_all_of(lines, [&](const auto& each) { return each == lines.front(); }) &&
      (all_have_programs || absl::c_none_of(groups, has_program))) {
    return absl::OkStatus();
  }
  if (!all_have_programs)
    return DifferIn("arguments or variables, and leave the command to their image");
  EraseIf(*merged.mutable_env(), [&](const v1::EnvVar& variable) {
    return !absl::c_all_of(groups,
                           [&](const v1::TaskGroup& each) { return HasVariable(each, variable); });
  });
  merged.clear_command();
  merged.clear_args();
  merged.clear_script();
  merged.clear_wrapper();
  for (Part& part : parts) {
    part.first_word = merged.command_size();
    part.words = lines[part.role].size();
    merged.mutable_command()->Add(lines[part.role].begin(), lines[part.role].end());
  }
  return absl::OkStatus();
}

void ReplaceGroups(v1::TaskGroup merged, int64_t replicas, v1::Job& job) {
  merged.clear_name();
  merged.clear_auxiliary();
  merged.set_replicas(std::min<int64_t>(replicas, std::numeric_limits<int32_t>::max()));
  job.clear_groups();
  *job.add_groups() = std::move(merged);
}

}  // namespace

std::vector<Part> UnmergedParts(const v1::Job& job) {
  std::vector<Part> parts;
  parts.reserve(job.groups_size());
  for (int i = 0; i < job.groups_size(); ++i) parts.push_back({i, i, 0, ReplicasOf(job.groups(i))});
  return parts;
}

bool GroupsAreAlike(const v1::Job& job) {
  const auto pod_of = [](v1::TaskGroup group) {
    group.clear_name();
    group.clear_replicas();
    group.clear_auxiliary();
    group.clear_spellings();
    group.clear_labels();
    group.clear_annotations();
    group.mutable_containers(0)->clear_ports();
    return group;
  };
  const v1::TaskGroup first = pod_of(job.groups(0));
  return absl::c_all_of(
      job.groups(), [&](const v1::TaskGroup& each) { return kSameMessage(pod_of(each), first); });
}

absl::StatusOr<std::vector<Part>> MergeGroups(v1::Job& job, Report& report) {
  const std::vector<v1::TaskGroup> groups = WithSameSyntax(job);
  v1::TaskGroup merged = groups.front();
  for (const v1::ConfigMap& map : job.config_maps()) {
    for (const auto* file : SortedEntries(map.data())) {
      if (!CutsHostName(file->second)) continue;
      return DifferIn(absl::StrCat("host names, which ", Quoted(file->first), " of the config map ",
                                   Quoted(map.name()), " takes apart"));
    }
  }
  std::vector<Part> parts = UnmergedParts(job);
  for (Part& part : parts) {
    const v1::TaskGroup& group = groups[part.role];
    part.group = 0;
    part.first = PodsBefore(job, part.role);
    if (!kSameMessage(group.placement(), merged.placement())) return DifferIn("placement");
    if (group.containers(0).working_directory() != merged.containers(0).working_directory())
      return DifferIn("working directories");
    if (!HaveSameSources(group.containers(0), merged.containers(0))) return DifferIn("envFrom");
    if (absl::c_any_of(group.containers(), ParsesHostName))
      return DifferIn("host names, which a command takes apart");
    JOBGLOT_RETURN_IF_ERROR(UnitePods(group, merged));
    JOBGLOT_RETURN_IF_ERROR(UniteResources(group.containers(0), *merged.mutable_containers(0)));
  }
  JOBGLOT_RETURN_IF_ERROR(UniteCommands(groups, *merged.mutable_containers(0), parts));
  if (GroupsAreAlike(job)) {
    report.Add(Code::kConverted, GroupField(1),
               "all groups become one, whose pods have new host names and the labels of all");
  } else {
    report.Add(
        Code::kBehaviorDiffers, GroupField(1),
        "all groups become one, so every pod has a new host name, the volumes and settings of "
        "all, and the largest resources",
        "to keep them apart on Kubernetes, use kubernetes:jobset");
  }
  ReplaceGroups(std::move(merged), PodCountOf(job), job);
  return parts;
}

void ReportUnmerged(const absl::Status& reason, Report& report) {
  report.Add(Code::kUnsupported, "groups",
             absl::StrCat("a Job has one kind of pod, and these groups cannot become one: ",
                          reason.message()),
             "make them alike, or use kubernetes:jobset");
}

absl::Status MergeLauncher(v1::Job& job, LauncherPlace place, Report& report) {
  const bool keeps_pod = place != LauncherPlace::kInFirstWorker;
  std::vector<v1::TaskGroup> groups = WithSameSyntax(job);
  const v1::TaskGroup& launcher = groups[0];
  v1::TaskGroup& merged = groups[1];
  v1::Container& first = *merged.mutable_containers(0);
  JOBGLOT_RETURN_IF_ERROR(UnitePods(launcher, merged));
  if (keeps_pod) JOBGLOT_RETURN_IF_ERROR(UniteResources(launcher.containers(0), first));
  const v1::Container& command = launcher.containers(0);
  if (!command.env_from().empty() && !HaveSameSources(command, first)) return DifferIn("envFrom");
  for (const v1::EnvVar& variable : command.env()) {
    if (HasNamed(first.env(), variable.name()) && !HasVariable(merged, variable))
      return DifferIn(absl::StrCat("variable ", Quoted(variable.name())));
  }
  EraseIf(*first.mutable_env(),
          [&](const v1::EnvVar& each) { return HasNamed(command.env(), each.name()); });
  first.mutable_env()->MergeFrom(command.env());
  *first.mutable_command() = command.command();
  *first.mutable_args() = command.args();
  first.set_script(command.script());
  first.set_wrapper(command.wrapper());
  first.set_working_directory(command.working_directory());
  if (place == LauncherPlace::kOwnPod) {
    report.Add(Code::kBehaviorDiffers, GroupField(0),
               "the launcher and the ranks must not get each other's variables, so the launcher "
               "takes a further pod of a worker's size",
               "call mpirun in the command itself and pass the launcher's variables on with -x, or "
               "use kubernetes:jobset");
  } else {
    report.Add(Code::kConverted, GroupField(0),
               keeps_pod
                   ? "the launcher becomes the first of the workers, and is placed as they are"
                   : "the launcher's command runs in the first worker, with that one's resources");
  }
  ReplaceGroups(std::move(merged), PodCountOf(job) - (keeps_pod ? 0 : 1), job);
  return absl::OkStatus();
}

}  // namespace jobglot::kubernetes
