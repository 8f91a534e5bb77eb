#include "translators/kube/site_defaults/fit_to_site.h"

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "translators/core/job_fields.h"
#include "translators/document/edit.h"
#include "translators/document/struct.h"
#include "translators/emulation/delivery.h"
#include "translators/kube/kueue/admission.h"
#include "translators/kube/pod/fields.h"
#include "translators/kube/pod/native.h"
#include "translators/kube/pod/schema.h"
#include "translators/kube/site_defaults/co_pilot.h"
#include "translators/kube/site_defaults/containers.h"
#include "translators/kube/site_defaults/gpus.h"
#include "translators/kube/site_defaults/scheduling.h"
#include "translators/kube/site_defaults/section.h"
#include "translators/kube/site_defaults/version.h"
#include "translators/kube/site_defaults/workload.h"

namespace jobglot::site_defaults {
namespace {

using document::Node;

void ReportMissingSiteSettings(const v1::Job& job, const Section* section, Report& report) {
  if (job.interruptible() && (section == nullptr || !KnowsInterruptible(*section))) {
    report.Add(Code::kFieldDropped, "interruptible",
               "which nodes can be taken away differs from cluster to cluster",
               "set interruptible-node-selector in a profile, or select those nodes in the job");
  }
  if (section != nullptr) {
    CheckData(section->co_pilot, job.data(), report);
  } else if (job.has_data()) {
    report.Add(Code::kFieldDropped, "data", "nothing fetches or stores this data",
               "use a profile with a co-pilot block, or add an init container that copies it");
  }
}

// The labels and annotations that a workload's pods get: where it has its own value, that one.
struct DefaultMetadata {
  TextMap labels;
  TextMap annotations;

  void AddTo(Node& object, absl::string_view whose, const Notes& notes) const {
    if (labels.empty() && annotations.empty()) return;
    AddEntries(labels, "default-labels", "labels", object.At("metadata"), notes, whose);
    AddEntries(annotations, "default-annotations", "annotations", object.At("metadata"), notes,
               whose);
  }
};

TextMap WithOwnValues(TextMap entries, Node& workload, absl::string_view name) {
  for (auto& [key, value] : entries) {
    if (const Node* own = NodeAt(workload, {"metadata", name, key})) value = own->text();
  }
  return entries;
}

// The API server refuses a workload whose selector does not match its pods' labels.
TextMap WithoutSelected(TextMap labels, Node& workload) {
  for (const Node& term : Below(workload, {"spec", "selector", "matchExpressions"}).children())
    labels.erase(std::string(term.TextAt("key")));
  return labels;
}

void AddFinalizer(const std::string& finalizer, Node& workload, const Notes& notes) {
  if (finalizer.empty()) return;
  Node& list = workload.At("metadata").At("finalizers");
  if (absl::c_linear_search(list.children(), Node::String(finalizer))) return;
  list.Append(Node::String(finalizer));
  notes.Added("inject-finalizer", Quoted(finalizer));
}

// Returns whether the pod has its own.
bool FillUnset(const Node& value, absl::string_view key, absl::string_view name, Node& spec,
               const Notes& notes) {
  const auto is_set = [](const Node* node) {
    return node != nullptr && (!node->empty() || (node->is_string() && !node->text().empty()));
  };
  if (is_set(spec.Find(name))) return true;
  if (!is_set(&value)) return false;
  spec.Set(name, value);
  notes.Added(key, absl::StrCat("the pod's ", name));
  return false;
}

// The API server refuses the host's network to a pod with its own users, or with mapped ports.
bool MayUseHostNetwork(Node& spec) {
  const Node* host_users = NodeAt(spec, {"hostUsers"});
  if (host_users != nullptr && !host_users->as_bool()) return false;
  for (Node& container : ChildrenAt(spec, "containers")) {
    for (const Node& port : ChildrenAt(container, "ports")) {
      const absl::string_view outside = port.TextAt("hostPort");
      if (!outside.empty() && outside != port.TextAt("containerPort")) return false;
    }
  }
  return true;
}

void UseHostNetwork(Node& spec, const Notes& notes) {
  if (NodeAt(spec, {"hostNetwork"}) != nullptr || !MayUseHostNetwork(spec)) return;
  spec.Set("hostNetwork", Node::Bool(true));
  // Otherwise the replicas would no longer find each other by name.
  if (spec.TextAt("dnsPolicy").empty()) {
    spec.Set("dnsPolicy", Node::String("ClusterFirstWithHostNet"));
  }
  notes.Added("enable-host-networking-pod", "the pod's hostNetwork");
}

bool AsksFor(Node& spec, absl::string_view list, absl::string_view resource) {
  for (Node& container : ChildrenAt(spec, list)) {
    for (const Node& amounts : ChildrenAt(container, "resources")) {
      if (amounts.Find(resource) != nullptr) return true;
    }
  }
  return false;
}

bool AnyAsksFor(Node& spec, absl::string_view resource) {
  return AsksFor(spec, "containers", resource) || AsksFor(spec, "initContainers", resource);
}

void AddSiteTolerations(const Section& section, Node& spec, const Notes& notes) {
  for (const auto& [resource, tolerations] : section.resource_tolerations) {
    if (!AsksFor(spec, "containers", resource)) continue;
    AddTolerations(tolerations, "resource-tolerations", spec, notes);
  }
  for (const std::string& resource : section.extended_resources) {
    if (!AnyAsksFor(spec, resource)) continue;
    const Node toleration =
        pod::MapOf({{"key", resource}, {"operator", "Exists"}, {"effect", "NoSchedule"}});
    AddTolerations({toleration}, "add-tolerations-for-extended-resources", spec, notes);
  }
  AddTolerations(section.tolerations, "default-tolerations", spec, notes);
}

// The container that copies the runtime says that it is not root, as restricted namespaces demand.
// In a pod that runs as root, the kubelet would then refuse to start it.
void LetRootCopyRuntime(const Section* section, Node& spec) {
  const Node* context = spec.Find("securityContext");
  if (context == nullptr && section != nullptr) context = &section->pod_security_context;
  if (context == nullptr || context->TextAt("runAsUser") != "0") return;
  for (Node& container : ChildrenAt(spec, "initContainers")) {
    if (container.TextAt("name") != emulation::kRuntimeVolume) continue;
    if (Node* own = container.Find("securityContext")) own->Erase("runAsNonRoot");
  }
}

// `group` is null for a pod that only helps the job to run.
void ApplyToPod(const v1::Job& job, const v1::TaskGroup* group, const Profile& profile,
                const Section& section, bool is_ray, Node& spec, const Notes& notes) {
  if (section.gpu_resource != kPlainGpu && RenameResource(kPlainGpu, section.gpu_resource, spec)) {
    notes.Added("gpu-resource-name", absl::StrCat("the GPUs as ", section.gpu_resource));
  }
  ApplyToContainers(section, job, group, spec, notes);
  if (group != nullptr && AddCoPilot(section.co_pilot, job.data(), spec, notes) &&
      job.kind() != v1::JOB_KIND_SERVICE) {
    // Ray's pods and auxiliary ones are stopped once the job's outcome is settled.
    const bool decides_outcome = !is_ray && !group->auxiliary();
    AwaitUpload(section.co_pilot, decides_outcome ? group : nullptr, spec, notes);
  }
  FillUnset(section.scheduler_name, "scheduler-name", "schedulerName", spec, notes);
  FillUnset(section.pod_security_context, "default-pod-security-context", "securityContext", spec,
            notes);
  FillUnset(section.dns_config, "default-pod-dns-config", "dnsConfig", spec, notes);
  if (section.host_network) UseHostNetwork(spec, notes);
  const bool own_affinity =
      FillUnset(section.affinity, "default-affinity", "affinity", spec, notes);
  if (group != nullptr) ApplyGpuModels(*group, profile, &section, spec, notes);
  ApplyInterruptible(section,
                     job.has_interruptible() ? std::optional(job.interruptible()) : std::nullopt,
                     own_affinity, spec, notes);
  AddSiteTolerations(section, spec, notes);
}

void ApplyMetadata(const Section& section, Node& workload, bool driven, const Notes& notes) {
  const DefaultMetadata metadata{
      WithOwnValues(WithoutSelected(section.labels, workload), workload, "labels"),
      WithOwnValues(section.annotations, workload, "annotations")};
  AddFinalizer(section.finalizer, workload, notes);
  metadata.AddTo(workload, "workload's ", notes);
  if (Node* jobs = NodeAt(workload, {"spec", "jobTemplate"}))
    metadata.AddTo(*jobs, "Jobs' ", notes);
  for (const PodSlot& slot : PodsOf(workload, driven)) metadata.AddTo(*slot.pod, "pods' ", notes);
}

// A policy's pattern for pods has wildcards in place of names.
bool ListsContainers(Node& node) {
  return absl::c_any_of(ChildrenAt(node, "containers"), [](const Node& each) {
    return !each.TextAt("image").empty() && !absl::StrContains(each.TextAt("name"), '*');
  });
}

// Gives the defaults to every pod's spec in an object of an unknown kind.
struct CompanionDefaults {
  // Returns whether there was any below `parent`.
  bool ApplyBelow(Node& parent) const {
    bool found = false;
    for (Node& child : parent.children()) {
      found |= ListsContainers(child) ? ApplyToSpec(child) : ApplyBelow(child);
    }
    Node* spec = parent.Find("spec");
    if (spec != nullptr && absl::EndsWithIgnoreCase(parent.key(), "template") &&
        ListsContainers(*spec)) {
      metadata.AddTo(parent, "pods' ", notes);
    }
    return found;
  }

  bool ApplyToSpec(Node& spec) const {
    Report faults;
    pod::CheckObject(spec, "PodSpec", "", faults);
    if (faults.diagnostics().empty()) {
      ApplyToPod(v1::Job(), nullptr, profile, section, /*is_ray=*/false, spec, notes);
      return true;
    }
    notes.report().Add(
        {Code::kBehaviorDiffers, v1::IMPACT_RESULT}, notes.field(),
        absl::StrCat("the pods of this object would miss the profile's defaults, since its ",
                     Quoted(spec.key()), " is not a pod's spec at ",
                     Quoted(faults.diagnostics().front().path())),
        "give its pods the site's settings yourself");
    return false;
  }

  const Profile& profile;
  const Section& section;
  DefaultMetadata metadata;
  Notes notes;
};

// The job with the profile's defaults in its companions' pods. Nothing if that changes none.
std::optional<v1::Job> WithCompanionDefaults(const v1::Job& job, const Profile* profile,
                                             Report& report) {
  const auto* section = SectionOf<Section>(profile, pod::kManager);
  std::optional<v1::Job> fitted;
  for (int i = 0; section != nullptr && i < job.companions_size(); ++i) {
    if (job.companions(i).manager() != pod::kManager) continue;
    Node object = document::FromStruct(job.companions(i).object());
    const CompanionDefaults defaults{
        *profile,
        *section,
        {WithoutSelected(section->labels, object), section->annotations},
        Notes(*profile, JoinPath("", "companions", i), report)};
    if (!defaults.ApplyBelow(object)) continue;
    if (!fitted) fitted = job;
    *fitted->mutable_companions(i)->mutable_object() = pod::AsStruct(object);
  }
  return fitted;
}

}  // namespace

std::optional<v1::Job> PlaceAtSite(const v1::Job& job, const Context& context, Report& report) {
  std::optional<v1::Job> fitted = WithCompanionDefaults(job, context.profile, report);
  std::optional<v1::Job> pinned = kueue::PinFlavors(fitted ? *fitted : job, context, report);
  return pinned ? std::move(pinned) : std::move(fitted);
}

void CheckAtSite(const v1::Job& job, const Node& workload, const Context& context, Report& report,
                 const Node& service) {
  CheckVersion(workload, context.profile, report, service);
  kueue::CheckAdmission(job, workload, context, report);
}

void ApplyProfile(const v1::Job& job, const Profile* profile, Node& workload, Report& report,
                  bool driven) {
  const std::vector<PodSlot> pods =
      profile == nullptr ? std::vector<PodSlot>() : PodsOf(workload, driven);
  const auto* section = SectionOf<Section>(profile, pod::kManager);
  ReportMissingSiteSettings(job, pods.empty() ? nullptr : section, report);
  ReportUnmappedModels(job, profile, section, report);
  for (const PodSlot& slot : pods) LetRootCopyRuntime(section, slot.pod->At("spec"));
  if (profile == nullptr || (section == nullptr && profile->gpu_models.empty())) return;
  for (const PodSlot& slot : pods) {
    const bool own = slot.group != kNoGroup && slot.group < job.groups_size();
    const v1::TaskGroup* group = own ? &job.groups(slot.group) : nullptr;
    const Notes notes(*profile, own ? GroupField(slot.group) : "", report);
    if (section != nullptr) {
      ApplyToPod(job, group, *profile, *section, workload.TextAt("kind") == "RayJob",
                 slot.pod->At("spec"), notes);
    } else if (own) {
      ApplyGpuModels(*group, *profile, nullptr, slot.pod->At("spec"), notes);
    }
  }
  if (section != nullptr) ApplyMetadata(*section, workload, driven, Notes(*profile, "", report));
  PutKeysInOrder(workload);
}

SiteTerms::SiteTerms(const Profile* profile, Node& workload, bool driven) {
  if (profile == nullptr) return;
  const auto* section = SectionOf<Section>(profile, pod::kManager);
  const std::vector<PodSlot> pods = PodsOf(workload, driven);
  interruptible_ =
      section != nullptr && !pods.empty() && absl::c_all_of(pods, [&](const PodSlot& slot) {
        return IsInterruptible(*section, slot.pod->At("spec"));
      });
  for (const PodSlot& slot : pods) {
    Node& spec = slot.pod->At("spec");
    if (interruptible_) RemoveInterruptible(*section, spec);
    if (slot.group == kNoGroup) continue;
    if (section != nullptr) RenameResource(section->gpu_resource, kPlainGpu, spec);
    if (AnyAsksFor(spec, kPlainGpu)) {
      models_by_group_.emplace_back(slot.group, TakeGpuModels(*profile, section, spec));
    }
  }
}

void SiteTerms::AddTo(v1::Job& job) const {
  if (interruptible_) job.set_interruptible(true);
  for (const auto& [index, models] : models_by_group_) {
    if (index >= job.groups_size()) continue;
    v1::TaskGroup& group = *job.mutable_groups(index);
    for (auto* containers : {group.mutable_init_containers(), group.mutable_containers()}) {
      for (v1::Container& container : *containers) {
        if (container.resources().gpus().empty()) continue;
        container.mutable_resources()->mutable_gpu_models()->Assign(models.begin(), models.end());
      }
    }
  }
}

}  // namespace jobglot::site_defaults
