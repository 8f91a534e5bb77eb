#include "translators/backends/slurm/write_group.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/string_view.h"
#include "translators/backends/slurm/launcher.h"
#include "translators/backends/slurm/native.h"
#include "translators/backends/slurm/site_settings.h"
#include "translators/backends/slurm/syntax/forms.h"
#include "translators/backends/slurm/syntax/slurm_values.h"
#include "translators/batch/body/launcher.h"
#include "translators/batch/header/directives.h"
#include "translators/batch/header/values.h"
#include "translators/batch/site/demand.h"
#include "translators/batch/site/other_resources.h"
#include "translators/core/codes.h"
#include "translators/core/image_rules.h"
#include "translators/core/job_fields.h"
#include "translators/core/profile.h"
#include "translators/core/quantity.h"
#include "translators/core/report.h"
#include "translators/core/shape.h"
#include "translators/core/source_map.h"

namespace jobglot::batch::slurm {
namespace {

// The counts that the directives state. A foreign job's tasks are pinned to its nodes, which Slurm
// would otherwise choose and fill as it likes.
v1::TaskGroup LayoutOf(const v1::TaskGroup& group, bool foreign, const v1::Resources& wants) {
  const bool needs_count = !wants.gpus_per_task().empty() || !wants.gpus_per_group().empty();
  v1::TaskGroup layout;
  if (group.has_replicas()) layout.set_replicas(std::max(group.replicas(), 1));
  if (group.has_tasks()) layout.set_tasks(group.tasks());
  if (group.has_tasks_per_replica()) layout.set_tasks_per_replica(group.tasks_per_replica());
  const Shape shape = ShapeOf(layout);
  if (group.has_max_replicas()) {
    layout.set_max_replicas(std::max(group.max_replicas(), static_cast<int32_t>(shape.replicas)));
  }
  if (layout.has_max_replicas() || (foreign && (shape.tasks > 1 || needs_count))) {
    layout.set_replicas(static_cast<int32_t>(shape.replicas));
  }
  if (foreign && std::max(layout.replicas(), layout.max_replicas()) > 1 &&
      !layout.has_tasks_per_replica()) {
    layout.set_tasks_per_replica(static_cast<int32_t>(shape.tasks_per_replica));
  }
  // Slurm 24.11 gives a node only the CPUs of its tasks, whatever --mincpus says.
  if (foreign && layout.replicas() > 1 && !wants.cpu().empty() && !HasEvenTasks(layout))
    layout.clear_tasks();
  return layout;
}

class GroupWriter {
 public:
  GroupWriter(const v1::Job& job, int index, const Profile* profile, Directives& out,
              Report& report)
      : group_(job.groups(index)),
        container_(group_.containers(0)),
        id_{index},
        foreign_(!StartsOwnTasks(job)),
        demand_(DemandOf(job, index, kTitle, report)),
        wants_(demand_.resources),
        gres_(GresFor(job, index, demand_, {kManager, kTitle, profile, SettingsOf(profile)},
                      HasNativeOption(job, group_, {"gres"}), report)),
        gpu_option_(SettingsOf(profile).gpu_option),
        layout_(LayoutOf(group_, foreign_, wants_)),
        shape_(ShapeOf(layout_)),
        even_(HasEvenTasks(layout_)),
        tasks_follow_hardware_(!layout_.has_tasks() && !layout_.has_tasks_per_replica() &&
                               HasNativeOption(job, group_, kHardwareTaskOptions)),
        out_(out),
        report_(report) {}

  void Write(bool inherits_memory) {
    WriteSize();
    WriteCpus();
    WriteMemory(inherits_memory);
    WriteGenericResources();
    WriteSizeOption("tmp", "disk", wants_.disk());
    WritePlacement();
    WriteImage();
  }

 private:
  std::string InGroup(absl::string_view field) const {
    return JoinPath(GroupField(id_.group), field);
  }
  std::string InResources(absl::string_view field) const { return JoinPath(demand_.field, field); }
  bool Spelt(absl::string_view spelling) const { return HasSpelling(container_, spelling); }

  void WriteSize() {
    if (layout_.has_max_replicas()) {
      out_.Set("nodes", absl::StrCat(layout_.replicas(), "-", layout_.max_replicas()),
               InGroup("replicas"));
    } else if (layout_.has_replicas()) {
      out_.Set("nodes", absl::StrCat(layout_.replicas()), InGroup("replicas"));
    }
    if (layout_.has_tasks()) out_.Set("ntasks", absl::StrCat(layout_.tasks()), InGroup("tasks"));
    if (layout_.has_tasks_per_replica()) {
      out_.Set("ntasks-per-node", absl::StrCat(layout_.tasks_per_replica()),
               InGroup("tasks_per_replica"));
    }
    ReportSizeChanges();
  }

  void ReportSizeChanges() {
    if (group_.has_replicas() && group_.replicas() == 0) {
      // A group that only serves the others does no work of its own.
      report_.Add(
          {Code::kBehaviorDiffers, group_.auxiliary() ? v1::IMPACT_HANDLING : v1::IMPACT_RESULT},
          InGroup("replicas"), "Slurm has no empty groups, so this one gets a node",
          "remove the group");
    } else if (layout_.has_tasks() && layout_.tasks() < layout_.replicas()) {
      report_.Add({Code::kBehaviorDiffers, foreign_ ? v1::IMPACT_RESULT : v1::IMPACT_HANDLING},
                  InGroup("replicas"), "sbatch takes no more nodes than there are tasks",
                  "ask for more tasks");
    }
    if (group_.has_tasks() && !layout_.has_tasks()) {
      report_.Add(Code::kValueRounded, InGroup("tasks"),
                  "each node gets room for equally many tasks, so that each has the stated CPUs");
    }
    if (group_.has_min_replicas()) {
      report_.Add(group_.min_replicas() < shape_.replicas ? Code::kFieldDropped : Code::kConverted,
                  InGroup("min_replicas"), "Slurm never takes nodes away from a running job",
                  "set replicas to the fewest that the job can work with");
    }
    if (group_.max_replicas() < layout_.max_replicas()) {
      report_.Add(Code::kFieldDropped, InGroup("max_replicas"),
                  "this is below the number of replicas, which the job gets",
                  "raise it, or lower replicas");
    } else if (foreign_ && layout_.max_replicas() > shape_.replicas) {
      report_.Add(Code::kBehaviorDiffers, InGroup("max_replicas"),
                  "Slurm gives the job as many nodes of the range as it can at the start, and does "
                  "not add any later",
                  "remove max_replicas for a fixed size");
    }
  }

  // The amount over `parts`, rounded up to a whole number of at least `least`.
  int64_t Whole(absl::string_view field, const std::string& text, int64_t least,
                int64_t parts = 1) {
    const int64_t millis = ParseMillis(text).value_or(Quantity{}).value;
    const int64_t each = std::max(DivideUp(DivideUp(millis, kMilli), parts), least);
    const int64_t total = SaturatingMultiply(each, parts);
    if (!ParseCount(absl::StrCat(each))) {
      report_.Add(Code::kInvalidValue, InResources(field), "this is more than sbatch can count",
                  "ask for fewer");
    } else if (SaturatingMultiply(total, kMilli) != millis) {
      report_.Add(Code::kValueRounded, InResources(field),
                  absl::StrCat(FormatMillis(millis), " is rounded up to ", total,
                               parts == 1 ? ", as Slurm counts whole units"
                                          : ", so that each task has equally many whole CPUs"));
    }
    return each;
  }

  void WriteCpus() {
    const auto write = [&](absl::string_view option, absl::string_view field,
                           const std::string& text, int64_t parts) {
      if (text.empty()) return;
      out_.Set(option, absl::StrCat(Whole(field, text, 1, parts)), InResources(field));
    };
    write("cpus-per-task", "cpu", wants_.cpu(), shape_.tasks_per_replica);
    write("cpus-per-task", "cpu_per_task", wants_.cpu_per_task(), 1);
    write("cpus-per-gpu", "cpu_per_gpu", wants_.cpu_per_gpu(), 1);
    if (!wants_.cpu().empty() && !even_) {
      const int64_t millis = ParseMillis(wants_.cpu()).value_or(Quantity{}).value;
      out_.Set("mincpus", absl::StrCat(std::max<int64_t>(DivideUp(millis, kMilli), 1)),
               InResources("cpu"));
      report_.Add(Code::kConverted, InResources("cpu"),
                  "nodes may run different numbers of tasks, so --mincpus gives each its CPUs");
    }
    if (!wants_.cpu_per_task().empty()) NotePerNode("cpu_per_task");
  }

  void NotePerNode(absl::string_view field) {
    if (!even_ || tasks_follow_hardware_) return;
    report_.Add(Code::kConverted, InResources(field),
                "with this layout, the amount is the same as a fixed one for each node");
  }

  void WriteSizeOption(absl::string_view option, absl::string_view field, const std::string& text) {
    if (text.empty()) return;
    const int64_t bytes = ParseUnits(text).value_or(Quantity{}).value;
    // Never zero, which would ask for the whole node.
    const int64_t megabytes = std::max<int64_t>(DivideUp(bytes, kMebibyte), 1);
    std::string size = FormatMegabytes(megabytes);
    if (bytes == 0 || bytes % kMebibyte != 0) {
      report_.Add(Code::kValueRounded, InResources(field),
                  absl::StrCat(FormatBytes(bytes), " is rounded up to --", option, "=", size,
                               ", as Slurm counts in units of 2^20 bytes"));
    }
    out_.Set(option, std::move(size), InResources(field));
  }

  void WriteMemory(bool inherited) {
    const bool is_relative = !wants_.memory_per_cpu().empty() || !wants_.memory_per_gpu().empty();
    if (wants_.whole_node_memory()) {
      out_.Set("mem", "0", InResources("whole_node_memory"));
    } else if (inherited && is_relative) {
      WriteSizeOption("mem", "memory", FormatBytes(AmountsOf(group_).memory_cap_bytes.value_or(0)));
      report_.Add(Code::kConverted, demand_.field,
                  "memory is stated for the node, as an earlier group's --mem allows no other way");
    } else if (inherited && wants_.memory().empty()) {
      report_.Add(Code::kAssumed, demand_.field,
                  "this group states no memory, so Slurm gives it as much as the group before");
    } else {
      WriteSizeOption("mem", "memory", wants_.memory());
      WriteSizeOption("mem-per-cpu", "memory_per_cpu", wants_.memory_per_cpu());
      WriteSizeOption("mem-per-gpu", "memory_per_gpu", wants_.memory_per_gpu());
    }
    if (wants_.memory_is_limit() && wants_.memory().empty() && !is_relative) {
      report_.Add(Code::kConverted, InResources("memory_is_limit"),
                  "on Slurm, the memory that a job is given is always its limit");
    }
  }

  // "a100:", or empty.
  std::string GpuTypePrefix() {
    if (wants_.gpu_models().empty()) return "";
    const std::string& model = wants_.gpu_models(0);
    if (!IsPlainName(model)) {
      report_.Add(
          {Code::kNameUnmapped, v1::IMPACT_HANDLING}, InResources("gpu_models"),
          absl::StrCat(Quoted(model), " cannot be a GPU type of Slurm, so any model is taken"),
          "use a type that `sinfo -o %G` lists");
      return "";
    }
    if (wants_.gpu_models_size() > 1) {
      report_.Add(Code::kBehaviorDiffers, InResources("gpu_models"),
                  absl::StrCat("Slurm takes one GPU type, so only ", Quoted(model), " will do"),
                  "if the site has a feature for each model, set native_configs.slurm.constraint "
                  "to \"a|b\" instead");
    }
    return absl::StrCat(model, ":");
  }

  bool StatesGpus() const {
    return !wants_.gpus().empty() || !wants_.gpus_per_task().empty() ||
           !wants_.gpus_per_group().empty();
  }

  // Writes the options for GPUs, and returns the entry for --gres if that is one of them.
  std::string WriteGpus() {
    if (!StatesGpus()) {
      if (!wants_.gpu_models().empty() && !gres_.contains("gpu")) {
        report_.Add(Code::kFieldDropped, InResources("gpu_models"),
                    "a GPU model means nothing without a number of GPUs", "set gpus");
      }
      return "";
    }
    const std::string type = GpuTypePrefix();
    if (!wants_.gpus().empty()) return WriteNodeGpus(type, Whole("gpus", wants_.gpus(), 0));
    const bool per_task = !wants_.gpus_per_task().empty();
    const absl::string_view field = per_task ? "gpus_per_task" : "gpus_per_group";
    const int64_t count =
        Whole(field, per_task ? wants_.gpus_per_task() : wants_.gpus_per_group(), 0);
    out_.Set(per_task ? "gpus-per-task" : "gpus", absl::StrCat(type, count), InResources(field));
    if (per_task || (shape_.replicas == 1 && !layout_.has_max_replicas())) NotePerNode(field);
    return "";
  }

  // An option of the source is kept for as long as it can still say what the job asks for.
  std::string WriteNodeGpus(const std::string& type, int64_t count) {
    if (count == 0 && foreign_) {
      report_.Add(Code::kConverted, demand_.field,
                  "zero GPUs need no directive, which a cluster without GPUs would refuse");
      return "";
    }
    const auto write = [&](absl::string_view option, int64_t value) {
      out_.Set(option, absl::StrCat(type, value), InResources("gpus"));
    };
    bool settled = Spelt(spelling::kGpusPerNode);
    if (settled) write("gpus-per-node", count);
    if (Spelt(spelling::kGpus) && even_ && !layout_.has_max_replicas()) {
      write("gpus", count * shape_.replicas);
      settled |= shape_.replicas == 1;
    }
    if (Spelt(spelling::kGpusPerTask) && even_ && count % shape_.tasks_per_replica == 0) {
      write("gpus-per-task", count / shape_.tasks_per_replica);
      settled = true;
    }
    if (settled && !Spelt(spelling::kGres)) return "";
    std::string entry = absl::StrCat("gpu:", type, count);
    if (count == 1 && Spelt(spelling::kGpuCountImplied)) entry.erase(entry.rfind(':'));
    return entry;
  }

  // GPUs that the job asks for under another name, such as amd.com/gpu. Each is "[TYPE:]COUNT".
  void WriteMappedGpus(const std::vector<std::string>& amounts, std::vector<std::string>& entries) {
    if (amounts.empty()) return;
    if (StatesGpus() && wants_.gpus() != "0") {
      report_.Add(Code::kConflict, InResources("other"),
                  "the job asks for GPUs both as such and under another name",
                  "keep one of the two");
    } else if (gpu_option_ == GpuOption::kGpusPerNode) {
      out_.Set("gpus-per-node", absl::StrJoin(amounts, ","), InResources("other"));
    } else {
      for (const std::string& amount : amounts) entries.push_back(absl::StrCat("gpu:", amount));
    }
  }

  void WriteGenericResources() {
    std::vector<std::string> entries;
    std::vector<std::string> mapped_gpus;
    for (const auto& [gres, count] : gres_) {
      if (gres == "gpu") {
        mapped_gpus.push_back(absl::StrCat(GpuTypePrefix(), count));
      } else if (GresNameOf(gres) == "gpu") {
        mapped_gpus.push_back(absl::StrCat(gres.substr(gres.find(':') + 1), ":", count));
      } else {
        entries.push_back(absl::StrCat(gres, ":", count));
      }
    }
    WriteMappedGpus(mapped_gpus, entries);
    std::string gpus = WriteGpus();
    std::string field = InResources(gpus.empty() ? "other" : "gpus");
    if (!gpus.empty()) {
      entries.insert(Spelt(spelling::kGpuLast) ? entries.end() : entries.begin(), std::move(gpus));
    }
    if (!entries.empty()) out_.Set("gres", absl::StrJoin(entries, ","), std::move(field));
  }

  void WritePlacement() {
    const v1::Placement& placement = group_.placement();
    if (placement.exclusive()) out_.Set("exclusive", std::nullopt, InGroup("placement.exclusive"));
    if (placement.features().empty()) return;
    for (int i = 0; i < placement.features_size(); ++i) {
      if (IsPlainName(placement.features(i))) continue;
      report_.Add(
          Code::kInvalidValue, JoinPath(InGroup("placement"), "features", i),
          absl::StrCat(Quoted(placement.features(i)), " cannot be a feature's name on Slurm"),
          "put an expression in native_configs.slurm.constraint");
    }
    out_.Set("constraint", absl::StrJoin(placement.features(), "&"), InGroup("placement.features"));
  }

  void WriteImage() {
    if (container_.image().empty() || !Spelt(spelling::kContainerImage)) return;
    std::string image = container_.image();
    if (NamesImageFile(image)) return out_.Set("container-image", image, id_.Field("image"));
    if (StartsWithRegistry(image) && !Spelt(spelling::kImageSlash)) image[image.find('/')] = '#';
    out_.Set("container-image",
             absl::StrCat(Spelt(spelling::kImageScheme) ? "docker://" : "", image),
             id_.Field("image"));
  }

  const v1::TaskGroup& group_;
  const v1::Container& container_;
  const ContainerId id_;
  const bool foreign_;
  const Demand demand_;
  const v1::Resources& wants_;
  const GresCounts gres_;
  const GpuOption gpu_option_;
  const v1::TaskGroup layout_;
  const Shape shape_;
  const bool even_;
  const bool tasks_follow_hardware_;
  Directives& out_;
  Report& report_;
};

}  // namespace

void WriteGroupDirectives(const v1::Job& job, int index, bool inherits_memory,
                          const Profile* profile, Directives& out, Report& report) {
  GroupWriter(job, index, profile, out, report).Write(inherits_memory);
}

}  // namespace jobglot::batch::slurm
