#include "translators/backends/slurm/read_group.h"

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "translators/backends/slurm/syntax/forms.h"
#include "translators/backends/slurm/syntax/slurm_values.h"
#include "translators/batch/header/directives.h"
#include "translators/batch/header/lifter.h"
#include "translators/batch/header/values.h"
#include "translators/core/codes.h"
#include "translators/core/job_fields.h"
#include "translators/core/quantity.h"
#include "translators/core/shape.h"
#include "translators/core/source_map.h"

namespace jobglot::batch::slurm {
namespace {

// The type and count of an entry of --gres.
std::optional<TypedCount> AmountOfGres(absl::string_view entry) {
  entry.remove_prefix(GresNameOf(entry).size());
  return entry == ":" ? std::nullopt : ParseTypedCount(absl::StripPrefix(entry, ":"));
}

class GroupLifter {
 public:
  GroupLifter(const Lifter& from, int index, v1::TaskGroup& group)
      : from_(from),
        group_(group),
        container_(*group.add_containers()),
        group_field_(GroupField(index)),
        id_{index},
        resources_field_(id_.Field("resources")) {}

  void Lift() {
    LiftSize();
    LiftCpus();
    LiftGres();
    LiftGpuOption("gpus-per-node", spelling::kGpusPerNode, 1, 1);
    LiftGpuOption("gpus", spelling::kGpus, 1, shape_.replicas);
    LiftGpuOption("gpus-per-task", spelling::kGpusPerTask, shape_.tasks_per_replica, 1);
    LiftPerGpuCpus();
    LiftMemory();
    LiftPlacement();
    LiftImage();
  }

 private:
  v1::Resources& resources() { return *container_.mutable_resources(); }

  std::string InGroup(absl::string_view field) const { return JoinPath(group_field_, field); }
  std::string InResources(absl::string_view field) const {
    return JoinPath(resources_field_, field);
  }

  int32_t TakeCount(absl::string_view name, std::string field) {
    return ParseCount(from_.Take(name, std::move(field))).value_or(0);
  }

  void Spell(absl::string_view spelling) { container_.add_spellings(std::string(spelling)); }

  void LiftSize() {
    if (from_.Has("ntasks")) group_.set_tasks(TakeCount("ntasks", InGroup("tasks")));
    if (from_.Has("ntasks-per-node")) {
      group_.set_tasks_per_replica(TakeCount("ntasks-per-node", InGroup("tasks_per_replica")));
    }
    std::optional<NodeRange> nodes = ParseNodeRange(from_.Peek("nodes"));
    if (nodes && nodes->least > 0) {
      if (group_.has_tasks() && group_.tasks() < nodes->least) {
        from_.Tell(Code::kConverted, "nodes",
                   absl::StrCat("sbatch takes no more nodes than there are tasks, which is ",
                                group_.tasks()));
        nodes = NodeRange{group_.tasks(), std::nullopt};
      }
      if (nodes->most) {
        group_.set_max_replicas(*nodes->most);
        from_.Trace("nodes", InGroup("max_replicas"));
      }
      group_.set_replicas(nodes->least);
      from_.Take("nodes", InGroup("replicas"));
    }
    shape_ = ShapeOf(group_);
    const bool counted = group_.has_tasks() || group_.has_tasks_per_replica();
    even_ = HasEvenTasks(group_) &&
            (counted || absl::c_none_of(kHardwareTaskOptions,
                                        [&](absl::string_view name) { return from_.Has(name); }));
  }

  void LiftCpus() {
    if (!from_.Has("cpus-per-task")) return;
    if (even_) {
      const int64_t each = TakeCount("cpus-per-task", InResources("cpu"));
      resources().set_cpu(absl::StrCat(each * shape_.tasks_per_replica));
    } else {
      resources().set_cpu_per_task(
          absl::StrCat(TakeCount("cpus-per-task", InResources("cpu_per_task"))));
    }
  }

  void LiftPerGpuCpus() {
    if (!has_gpus_ || !from_.Has("cpus-per-gpu")) return;
    resources().set_cpu_per_gpu(
        absl::StrCat(TakeCount("cpus-per-gpu", InResources("cpu_per_gpu"))));
  }

  void SetGpuModel(absl::string_view option, absl::string_view type) {
    has_gpus_ = true;
    gpu_type_ = std::string(type);
    if (type.empty()) return;
    resources().add_gpu_models(gpu_type_);
    from_.Trace(option, InResources("gpu_models"));
  }

  void LiftGres() {
    if (from_.Peek("gres").empty()) return;
    std::vector<std::string> entries = absl::StrSplit(from_.Peek("gres"), ',');
    LiftGresGpus(entries);
    if (LiftOtherGres(entries)) entries.clear();
    Directive rest = *from_.directives.Remove("gres");
    rest.value = absl::StrJoin(entries, ",");
    if (!entries.empty()) from_.directives.Set(std::move(rest));
  }

  // Removes the entry for GPUs, if there is just one.
  void LiftGresGpus(std::vector<std::string>& entries) {
    const auto is_gpu = [](absl::string_view entry) { return GresNameOf(entry) == "gpu"; };
    if (absl::c_count_if(entries, is_gpu) != 1) return;
    const auto entry = absl::c_find_if(entries, is_gpu);
    const std::optional<TypedCount> amount = AmountOfGres(*entry);
    if (!amount) return;
    node_gpus_ = amount->count.value_or(1);
    gres_has_gpus_ = true;
    resources().set_gpus(absl::StrCat(*node_gpus_));
    from_.Trace("gres", InResources("gpus"));
    SetGpuModel("gres", amount->type);
    if (!amount->count) Spell(spelling::kGpuCountImplied);
    if (entry != entries.begin()) Spell(spelling::kGpuLast);
    entries.erase(entry);
  }

  // Takes all or none, and only what the writer would give back as it is: NAME:COUNT, by name.
  bool LiftOtherGres(const std::vector<std::string>& entries) {
    absl::string_view previous;
    for (const std::string& entry : entries) {
      const absl::string_view name = GresNameOf(entry);
      const std::optional<TypedCount> amount = AmountOfGres(entry);
      if (!IsPlainName(name) || name == "gpu" || name <= previous || !amount ||
          !amount->type.empty() || !amount->count) {
        return false;
      }
      previous = name;
    }
    for (const std::string& entry : entries) {
      (*resources().mutable_other())[std::string(GresNameOf(entry))] =
          absl::StrCat(*AmountOfGres(entry)->count);
    }
    if (!entries.empty()) from_.Trace("gres", InResources("other"));
    return true;
  }

  // The option's count, times `times` and over `over`, is a node's share.
  void LiftGpuOption(absl::string_view name, absl::string_view form, int64_t times, int64_t over) {
    if (!from_.Has(name)) return;
    const std::string value(from_.Peek(name));
    const std::optional<TypedCount> amount = ParseTypedCount(value);
    if (!amount || !amount->count) return;
    const bool per_node = form == spelling::kGpusPerNode;
    const bool in_total = form == spelling::kGpus;
    const bool settled = per_node || (even_ && !(in_total && group_.has_max_replicas()));
    if (has_gpus_) {
      // A second option that says the same is a spelling; one that says more stays native.
      if (settled && node_gpus_ && amount->type == gpu_type_ &&
          *amount->count * times == *node_gpus_ * over) {
        if (std::exchange(gres_has_gpus_, false)) Spell(spelling::kGres);
        Spell(form);
        from_.directives.Remove(name);
      } else if (per_node) {
        from_.Tell(Code::kConflict, name, "--gres asks for other GPUs on each node",
                   "keep one of the two");
      }
      return;
    }
    SetGpuModel(name, amount->type);
    if (settled && over == 1) {
      node_gpus_ = *amount->count * times;
      resources().set_gpus(absl::StrCat(*node_gpus_));
      Spell(form);
      from_.Take(name, InResources("gpus"));
    } else if (in_total) {
      resources().set_gpus_per_group(absl::StrCat(*amount->count));
      from_.Take(name, InResources("gpus_per_group"));
    } else {
      resources().set_gpus_per_task(absl::StrCat(*amount->count));
      from_.Take(name, InResources("gpus_per_task"));
    }
  }

  // The option's size in bytes if it is above zero, or else empty.
  std::string TakeSize(absl::string_view name, absl::string_view field) {
    const int64_t megabytes = ParseMegabytes(from_.Peek(name)).value_or(0);
    if (megabytes == 0) return "";
    from_.Take(name, InResources(field));
    return FormatBytes(SaturatingMultiply(megabytes, kMebibyte));
  }

  bool LiftMemoryOption(absl::string_view name, absl::string_view field,
                        std::string* (v1::Resources::*target)()) {
    if (!from_.Has(name) || ParseMegabytes(from_.Peek(name)).value_or(0) == 0) return false;
    from_.Trace(name, InResources("memory_is_limit"));
    *(resources().*target)() = TakeSize(name, field);
    resources().set_memory_is_limit(true);
    return true;
  }

  void LiftMemory() {
    if (!LiftMemoryOption("mem", "memory", &v1::Resources::mutable_memory) && from_.Has("mem")) {
      from_.Take("mem", InResources("whole_node_memory"));
      resources().set_whole_node_memory(true);
    }
    LiftMemoryOption("mem-per-cpu", "memory_per_cpu", &v1::Resources::mutable_memory_per_cpu);
    if (has_gpus_) {
      LiftMemoryOption("mem-per-gpu", "memory_per_gpu", &v1::Resources::mutable_memory_per_gpu);
    }
    if (std::string disk = TakeSize("tmp", "disk"); !disk.empty()) {
      resources().set_disk(std::move(disk));
    }
  }

  void LiftPlacement() {
    const absl::string_view sharing = from_.Peek("exclusive");
    if (from_.Has("exclusive") &&
        (sharing.empty() || absl::EqualsIgnoreCase(sharing, "exclusive") ||
         absl::EqualsIgnoreCase(sharing, "allocation"))) {
      from_.Take("exclusive", InGroup("placement.exclusive"));
      group_.mutable_placement()->set_exclusive(true);
    }
    if (!from_.Has("constraint")) return;
    std::vector<std::string> features = absl::StrSplit(from_.Peek("constraint"), '&');
    if (absl::c_all_of(features, IsPlainName)) {
      from_.Take("constraint", InGroup("placement.features"));
      for (std::string& feature : features) {
        group_.mutable_placement()->add_features(std::move(feature));
      }
    }
  }

  // Pyxis takes [docker://][USER@][REGISTRY#]IMAGE[:TAG], or the path of a file.
  void LiftImage() {
    absl::string_view text = from_.Peek("container-image");
    const bool has_scheme = absl::ConsumePrefix(&text, "docker://");
    if (text.empty() || !absl::ascii_isalnum(text.front()) || absl::StrContains(text, "://") ||
        absl::EndsWith(text, ".sqsh") || text.find_first_of(" \t$") != absl::string_view::npos ||
        (absl::StrContains(text, '@') && text.find('@') != text.rfind("@sha"))) {
      return;
    }
    std::string image(text);
    const size_t hash = image.find('#');
    if (hash != std::string::npos) {
      image[hash] = '/';
      if (image.find('/') != hash || absl::StrContains(image, '#') || !StartsWithRegistry(image)) {
        return;
      }
    }
    Spell(spelling::kContainerImage);
    if (has_scheme) Spell(spelling::kImageScheme);
    if (hash == std::string::npos && StartsWithRegistry(image)) Spell(spelling::kImageSlash);
    container_.set_image(std::move(image));
    from_.Take("container-image", id_.Field("image"));
  }

  const Lifter& from_;
  v1::TaskGroup& group_;
  v1::Container& container_;
  const std::string group_field_;
  const ContainerId id_;
  const std::string resources_field_;
  Shape shape_;
  // Whether every node runs shape_.tasks_per_replica tasks.
  bool even_ = true;
  bool has_gpus_ = false;
  bool gres_has_gpus_ = false;
  std::optional<int64_t> node_gpus_;
  std::string gpu_type_;
};

}  // namespace

void LiftGroupDirectives(const Lifter& from, int index, v1::TaskGroup& group) {
  GroupLifter(from, index, group).Lift();
}

}  // namespace jobglot::batch::slurm
