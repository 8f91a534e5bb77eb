#include <optional>
#include <string>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "translators/core/quantity.h"
#include "translators/core/shape.h"
#include "translators/kube/pod/container_parts.h"
#include "translators/kube/pod/fields.h"
#include "translators/kube/pod/syntax.h"

namespace jobglot::pod {
namespace {

using document::Cursor;
using document::Node;

constexpr absl::string_view kGpuResource = "nvidia.com/gpu";
constexpr absl::string_view kDiskResource = "ephemeral-storage";
constexpr absl::string_view kGpuRequestSpelling = "kubernetes:gpus-in-requests";

bool IsSameAmount(const std::string& a, const std::string& b) {
  if (a == b) return true;
  const auto first = ParseUnits(a);
  const auto second = ParseUnits(b);
  return first.ok() && second.ok() && first->value == second->value;
}

// For both Resources and ResourceLimits.
template <typename Message>
void ReadAmounts(const Cursor& source, Message& amounts) {
  if (auto cpu = source.TakeScalar("cpu", "cpu")) amounts.set_cpu(*std::move(cpu));
  if (auto memory = source.TakeScalar("memory", "memory")) amounts.set_memory(*std::move(memory));
  if (auto disk = source.TakeScalar(kDiskResource, "disk")) amounts.set_disk(*std::move(disk));
  for (const Cursor& entry : source.Children()) {
    if (!entry || entry.node().taken()) continue;
    const std::string& name = entry.node().key();
    if (!absl::StrContains(name, '/') && !absl::StartsWith(name, "hugepages-")) {
      entry.Add(Code::kInvalidValue, absl::StrCat("Kubernetes has no resource ", Quoted(name)),
                "use cpu, memory, ephemeral-storage or a name with a domain, like nvidia.com/gpu");
    }
    (*amounts.mutable_other())[name] = entry.node().CanonicalText();
    entry.Take(JoinPath("other", name));
  }
}

void ReadGpus(const Cursor& requests, const Cursor& limits, v1::Container& container) {
  const auto request = requests.TakeScalar(kGpuResource, "resources.gpus");
  const auto limit = limits.TakeScalar(kGpuResource, "resources.gpus");
  if (!request && !limit) return;
  container.mutable_resources()->set_gpus(limit ? *limit : *request);
  if (!request) return;
  container.add_spellings(std::string(kGpuRequestSpelling));
  if (limit && !IsSameAmount(*request, *limit)) {
    requests.At(kGpuResource)
        .Add(Code::kConflict, "the request for GPUs differs from their limit",
             "make them equal, or state only the limit");
  }
}

class ResourceWriter {
 public:
  ResourceWriter(const v1::TaskGroup& group, const v1::Container& container, ContainerId id,
                 Report& report)
      : group_(group),
        container_(container),
        stated_(container.resources()),
        shape_(ShapeOf(group)),
        amounts_(AmountsOf(container, shape_)),
        id_(id),
        report_(report) {}

  Node Write() {
    AddText(requests_, "cpu", Cpu());
    AddText(limits_, "cpu", container_.limits().cpu());
    const std::string memory = Memory();
    AddText(requests_, "memory", memory);
    const std::string& cap = container_.limits().memory();
    AddText(limits_, "memory", cap.empty() && stated_.memory_is_limit() ? memory : cap);
    AddText(requests_, kDiskResource, stated_.disk());
    AddText(limits_, kDiskResource, container_.limits().disk());
    WriteGpus();
    WriteOthers();
    Node out = Node::Map();
    AddFilled(out, "requests", std::move(requests_));
    AddFilled(out, "limits", std::move(limits_));
    return out;
  }

 private:
  // Notes each of the `forms` that the job uses, and returns whether it uses any.
  bool Multiplied(std::initializer_list<std::pair<absl::string_view, absl::string_view>> forms,
                  absl::string_view total) {
    bool any = false;
    for (const auto& [field, value] : forms) {
      if (value.empty()) continue;
      any = true;
      report_.Add(Code::kConverted, id_.Field(JoinPath("resources", field)),
                  absl::StrCat("Kubernetes counts for each pod, so this becomes ", total));
    }
    return any;
  }

  std::string Cpu() {
    if (!stated_.cpu().empty()) return stated_.cpu();
    std::string total = FormatMillis(amounts_.millicores.value_or(0));
    if (Multiplied(
            {{"cpu_per_task", stated_.cpu_per_task()}, {"cpu_per_gpu", stated_.cpu_per_gpu()}},
            absl::StrCat("cpu: ", total))) {
      return total;
    }
    const bool runs_tasks =
        !id_.init && id_.index == 0 && (group_.has_tasks() || group_.has_tasks_per_replica());
    if (!runs_tasks || !container_.limits().cpu().empty()) return "";
    report_.Add(Code::kAssumed,
                JoinPath(GroupField(id_.group), group_.has_tasks() ? "tasks" : "tasks_per_replica"),
                "no CPUs are stated, so each task gets one");
    return absl::StrCat(shape_.tasks_per_replica);
  }

  std::string Memory() {
    if (!stated_.memory().empty()) return stated_.memory();
    std::string total = FormatBytes(amounts_.memory_bytes.value_or(0));
    if (Multiplied({{"memory_per_cpu", stated_.memory_per_cpu()},
                    {"memory_per_gpu", stated_.memory_per_gpu()}},
                   absl::StrCat("memory: ", total))) {
      return total;
    }
    if (stated_.memory_is_limit()) {
      report_.Add(Code::kConverted, id_.Field("resources.memory_is_limit"),
                  "no amount of memory is reserved, so none becomes the limit");
    }
    return "";
  }

  void WriteGpus() {
    if (!amounts_.milligpus) return;
    const int64_t gpus = DivideUp(*amounts_.milligpus, kMilli);
    const bool multiplied =
        stated_.gpus().empty() && Multiplied({{"gpus_per_task", stated_.gpus_per_task()},
                                              {"gpus_per_group", stated_.gpus_per_group()}},
                                             absl::StrCat(kGpuResource, ": ", gpus));
    if (!multiplied && *amounts_.milligpus % kMilli != 0) ReportWhole("resources.gpus", gpus);
    limits_.Add(kGpuResource, Node::Int(gpus));
    if (HasSpelling(container_, kGpuRequestSpelling)) requests_.Add(kGpuResource, Node::Int(gpus));
  }

  // Extended resources cannot be overcommitted: each needs a limit, and a request must equal it.
  void WriteOthers() {
    const StringMap& caps = container_.limits().other();
    for (const auto* entry : SortedEntries(caps)) {
      const auto amount = OtherAmount(entry->first, entry->second, "limits.other");
      if (amount) limits_.Add(entry->first, *amount);
    }
    for (const auto* entry : SortedEntries(stated_.other())) {
      const auto& [name, request] = *entry;
      const auto cap = caps.find(name);
      const bool raised = cap != caps.end() && !IsSameAmount(request, cap->second);
      const auto amount = OtherAmount(name, raised ? cap->second : request, "resources.other");
      if (!amount) continue;
      if (raised) {
        report_.Add(Code::kValueRounded, id_.Field(JoinPath("resources.other", name)),
                    "Kubernetes reserves all of this resource's limit");
      }
      requests_.Add(name, *amount);
      if (cap == caps.end()) limits_.Add(name, *amount);
    }
  }

  std::optional<std::string> OtherAmount(const std::string& name, const std::string& amount,
                                         absl::string_view map) {
    if (absl::StartsWith(name, "hugepages-")) return amount;
    const std::string field = JoinPath(map, name);
    if (name == kGpuResource && amounts_.milligpus) {
      report_.Add(Code::kConflict, id_.Field(field), "the GPUs are stated twice", "keep only gpus");
      return std::nullopt;
    }
    if (!absl::StrContains(name, '/') || !IsQualifiedName(name)) {
      const auto count = ParseUnits(amount);
      const bool none = count.ok() && count->value == 0;
      report_.Add({Code::kNameUnmapped, none ? v1::IMPACT_NONE : v1::IMPACT_RESULT},
                  id_.Field(field),
                  absl::StrCat("Kubernetes has no resource ", Quoted(name), ", so it is left out"),
                  "use the name that the nodes advertise, such as example.com/fpga, or map it to "
                  "that in the source profile");
      return std::nullopt;
    }
    const auto whole = ParseUnits(amount);
    if (!whole.ok() || !whole->rounded) return amount;
    ReportWhole(field, whole->value);
    return absl::StrCat(whole->value);
  }

  void ReportWhole(absl::string_view field, int64_t count) {
    report_.Add(Code::kValueRounded, id_.Field(field),
                absl::StrCat("Kubernetes hands out only whole devices, so this becomes ", count));
  }

  const v1::TaskGroup& group_;
  const v1::Container& container_;
  const v1::Resources& stated_;
  Shape shape_;
  Amounts amounts_;
  ContainerId id_;
  Report& report_;
  Node requests_ = Node::Map();
  Node limits_ = Node::Map();
};

}  // namespace

void ReadResources(const Cursor& resources, v1::Container& container) {
  if (!resources) return;
  const Cursor requests = resources.Map("requests");
  const Cursor limits = resources.Map("limits");
  ReadGpus(requests, limits, container);
  v1::Resources& reserved = *container.mutable_resources();
  v1::ResourceLimits& caps = *container.mutable_limits();
  if (requests) ReadAmounts(requests.For(resources.Field("resources")), reserved);
  if (limits) ReadAmounts(limits.For(resources.Field("limits")), caps);
  // A limit also stands for the request that is missing.
  if (reserved.cpu().empty()) limits.At("cpu").Take("resources.cpu");
  if (reserved.memory().empty()) limits.At("memory").Take("resources.memory");
  if (!reserved.memory().empty() && IsSameAmount(reserved.memory(), caps.memory())) {
    reserved.set_memory_is_limit(true);
    caps.clear_memory();
    limits.At("memory").Take("resources.memory_is_limit");
  }
  if (reserved.ByteSizeLong() == 0) container.clear_resources();
  if (caps.ByteSizeLong() == 0) container.clear_limits();
}

Node WriteResources(const v1::TaskGroup& group, const v1::Container& container, ContainerId id,
                    Report& report) {
  return ResourceWriter(group, container, id, report).Write();
}

}  // namespace jobglot::pod
