#include "translators/backends/slurm/emulation/carried_options.h"

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "runtime/contract.h"
#include "translators/backends/slurm/emulation/variables.h"
#include "translators/backends/slurm/syntax/forms.h"
#include "translators/batch/header/native_values.h"
#include "translators/batch/stand_in/log_files.h"
#include "translators/core/job_fields.h"
#include "translators/core/quantity.h"
#include "translators/core/references.h"
#include "translators/core/shape.h"
#include "translators/emulation/settings.h"

namespace jobglot::batch::slurm {
namespace {

using emulation::FindSetting;
using emulation::Words;

// A native option, and how the word that carries it starts.
struct Carrier {
  const char* option;
  absl::string_view start;
  // Whether the option also does something that is not carried, so that it is still reported.
  bool stays = false;
};

constexpr auto kCarriers = std::to_array<Carrier>({
    {"distribution", "SLURM_DISTRIBUTION="},
    {"export", "SLURM_EXPORT_ENV="},
    {"gpu-bind", "SLURM_TRES_BIND=gres/gpu:"},
    {"input", contract::kInputOption},
    {"ntasks-per-core", "SLURM_NTASKS_PER_CORE="},
    {"ntasks-per-gpu", "SLURM_NTASKS_PER_GPU="},
    {"ntasks-per-socket", "SLURM_NTASKS_PER_SOCKET="},
    {"overcommit", "SLURM_OVERCOMMIT="},
    {"qos", "SLURM_JOB_QOS=", true},
    {"signal", contract::kSignalOption},
    {"wait-all-nodes", "--ignored=--wait-all-nodes="},
});

// The job's fields say these, or the target does.
constexpr auto kDerivedOptions = std::to_array<absl::string_view>(
    {contract::kTimeOption, contract::kGraceOption, contract::kArrayOption, contract::kGroupOption,
     contract::kNoRequeueOption, contract::kUnsetOption, contract::kIgnoredOption,
     contract::kOutputOption, contract::kErrorOption, contract::kAppendOption});

constexpr absl::string_view kIgnoredRequeue = "--ignored=--requeue";

void SetNative(const char* option, absl::string_view text, v1::Job& job) {
  const bool is_flag = absl::string_view(option) == "overcommit";
  (*(*job.mutable_native_configs())[std::string(kManager)].mutable_fields())[option] =
      NativeValueOf(is_flag ? std::nullopt : std::optional(std::string(text)));
}

Variables AssignmentsIn(absl::string_view exports) {
  Variables assigned;
  for (const absl::string_view entry : absl::StrSplit(exports, ',')) {
    const size_t equals = entry.find('=');
    if (equals == absl::string_view::npos || equals == 0) continue;
    assigned.emplace_back(entry.substr(0, equals), entry.substr(equals + 1));
  }
  return assigned;
}

// A bare name takes its value from the submitter's environment, which does not travel.
bool NamesSubmittersVariables(absl::string_view exports) {
  return absl::c_any_of(absl::StrSplit(exports, ','), [](absl::string_view entry) {
    return !absl::StrContains(entry, '=') && !absl::EqualsIgnoreCase(entry, "ALL") &&
           !absl::EqualsIgnoreCase(entry, "NONE");
  });
}

void RemoveExported(absl::string_view exports, v1::Container& container) {
  auto& env = *container.mutable_env();
  for (const auto& assigned : AssignmentsIn(exports)) {
    const auto same = absl::c_find_if(env, [&](const v1::EnvVar& each) {
      return each.name() == assigned.first && each.has_value() &&
             assigned.second ==
                 (container.expand_references() ? UnescapeReferences(each.value()) : each.value());
    });
    if (same != env.end()) env.erase(same);
  }
}

int32_t TasksPerGpuOf(const v1::Job& job) {
  int32_t count = 0;
  return absl::SimpleAtoi(NativeText(job, "ntasks-per-gpu").value_or(""), &count) ? count : 0;
}

// All the GPUs of the first group.
int64_t GpusOf(const v1::Job& job) {
  const v1::TaskGroup& group = job.groups(0);
  const Shape shape = ShapeOf(group);
  const auto total = ParseMillis(group.containers(0).resources().gpus_per_group());
  if (total.ok()) return DivideUp(total->value, kMilli);
  const int64_t each = AmountsOf(group.containers(0), shape).milligpus.value_or(0);
  return SaturatingMultiply(DivideUp(each, kMilli), shape.replicas);
}

}  // namespace

std::optional<std::string> NativeText(const v1::Job& job, const char* option) {
  const google::protobuf::Struct* native = NativeConfigOf(job, kManager);
  if (native == nullptr || !native->fields().contains(option)) return std::nullopt;
  const google::protobuf::Value& value = native->fields().at(option);
  if (value.has_string_value()) return value.string_value();
  if (value.has_number_value()) return absl::StrCat(value.number_value());
  return value.bool_value() ? std::optional<std::string>("1") : std::nullopt;
}

void CarryExports(v1::Job& job) {
  AddVariables(AssignmentsIn(NativeText(job, "export").value_or("")),
               *job.mutable_groups(0)->mutable_containers(0));
}

void ResolveTasksPerGpu(v1::Job& job) {
  const int32_t each = TasksPerGpuOf(job);
  v1::TaskGroup& group = *job.mutable_groups(0);
  if (each <= 0 || group.has_tasks_per_replica()) return;
  const int64_t gpus = GpusOf(job);
  const int64_t tasks = SaturatingMultiply(gpus, each);
  if (group.has_tasks() && gpus == 0) {
    group.mutable_containers(0)->mutable_resources()->set_gpus_per_group(
        absl::StrCat(DivideUp(group.tasks(), each)));
  } else if (!group.has_tasks() && gpus > 0 && std::in_range<int32_t>(tasks)) {
    group.set_tasks(static_cast<int32_t>(tasks));
  }
}

void TakeNativeOptions(v1::Job& job, Variables& variables, Words& options) {
  if (HasSpelling(job, spelling::kRequeue)) options.emplace_back(kIgnoredRequeue);
  if (NativeConfigOf(job, kManager) == nullptr) return;
  auto& native = *(*job.mutable_native_configs())[std::string(kManager)].mutable_fields();
  for (const Carrier& carrier : kCarriers) {
    const std::optional<std::string> text = NativeText(job, carrier.option);
    if (!text) continue;
    const std::string word = absl::StrCat(carrier.start, *text);
    if (absl::StartsWith(word, "--")) {
      options.push_back(word);
    } else {
      variables.emplace_back(absl::StrSplit(word, absl::MaxSplits('=', 1)));
    }
    const bool is_export = absl::string_view(carrier.option) == "export";
    if (!carrier.stays && !(is_export && NamesSubmittersVariables(*text))) {
      native.erase(carrier.option);
    }
  }
  if (native.empty()) job.mutable_native_configs()->erase(std::string(kManager));
}

bool RestoreOptions(const Words& options, Variables& variables, v1::Job& job) {
  const auto is_known = [](const std::string& word) {
    const auto starts = [&](absl::string_view start) { return absl::StartsWith(word, start); };
    return absl::c_any_of(kDerivedOptions, starts) ||
           absl::c_any_of(kCarriers, [&](const Carrier& each) { return starts(each.start); });
  };
  if (!absl::c_all_of(options, is_known)) return false;
  for (const Carrier& carrier : kCarriers) {
    if (const auto text = FindSetting(options, carrier.start))
      SetNative(carrier.option, *text, job);
    std::erase_if(variables, [&](const auto& variable) {
      const std::string word = absl::StrCat(variable.first, "=", variable.second);
      if (!absl::StartsWith(word, carrier.start)) return false;
      SetNative(carrier.option, word.substr(carrier.start.size()), job);
      return true;
    });
  }
  for (v1::TaskGroup& group : *job.mutable_groups()) {
    RemoveExported(NativeText(job, "export").value_or(""), *group.mutable_containers(0));
  }
  RestoreLogs(options, DefaultLogOf(job), job);
  if (FindSetting(options, kIgnoredRequeue)) job.add_spellings(std::string(spelling::kRequeue));
  return true;
}

absl::string_view DefaultLogOf(const v1::Job& job) {
  return job.has_array() ? "slurm-%A_%a.out" : "slurm-%j.out";
}

}  // namespace jobglot::batch::slurm
