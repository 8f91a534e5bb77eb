#include "translators/backends/slurm/large_array.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "translators/backends/slurm/embedded.h"
#include "translators/backends/slurm/native.h"
#include "translators/backends/slurm/syntax/forms.h"
#include "translators/batch/header/values.h"
#include "translators/batch/site/cluster.h"
#include "translators/core/array.h"
#include "translators/core/codes.h"
#include "translators/core/job_fields.h"
#include "translators/core/limits.h"
#include "translators/core/quantity.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"
#include "translators/emulation/runtime_call.h"
#include "translators/shell/blocks.h"

namespace jobglot::batch::slurm {
namespace {

constexpr int64_t kUsualMaxArraySize = 1001;
constexpr absl::string_view kRunIndices = "run_indices";
constexpr absl::string_view kBashLine = "#!/bin/bash\n";
constexpr const char* kStateArraySize =
    "if `scontrol show config` gives a higher MaxArraySize, set slurm.max_array_size in a profile";

// Also true of a batch script that runs in an image, where a stand-in gives it Slurm's variables.
bool HasOwnArrayOption(const v1::Job& job) {
  return job.written_for() == kManager || emulation::RunsUnderRuntime(job) ||
         Mentions(job.groups(0).containers(0), "SLURM_ARRAY_TASK_MAX=");
}

// These go by the number of the element, which is no longer an index.
void RefuseUsesOfElements(const v1::Job& job, Report& report) {
  constexpr Finding kDiffers = {Code::kBehaviorDiffers, v1::IMPACT_RESULT};
  for (const auto& [field, path] :
       {std::pair{"logs.output", job.logs().output()}, {"logs.error", job.logs().error()}}) {
    if (!absl::StrContains(absl::StrReplaceAll(path, {{"%%", ""}}), "%a")) continue;
    report.Add(kDiffers, field,
               "the array must be renumbered to fit, so %a would not be the job's own index",
               kStateArraySize);
  }
  for (int i = 0; i < job.dependencies_size(); ++i) {
    if (job.dependencies(i).condition() != v1::DEPENDENCY_CONDITION_ELEMENT_SUCCEEDED) continue;
    report.Add(
        kDiffers, JoinPath("", "dependencies", i),
        "the array must be renumbered to fit, so each index would wait for another's element",
        kStateArraySize);
  }
}

void ReportFitting(const v1::Job& job, int64_t elements, int64_t each, Report& report) {
  RefuseUsesOfElements(job, report);
  if (each == 1) {
    return report.Add(
        Code::kConverted, "array",
        "to fit MaxArraySize, the elements count from 0, and each looks up its index");
  }
  const bool timed = job.has_time_limit();
  report.Add({Code::kBehaviorDiffers, timed ? v1::IMPACT_HANDLING : v1::IMPACT_PREREQUISITE},
             "array",
             absl::StrCat("to fit MaxArraySize, each of ", elements, " elements runs up to ", each,
                          " indices in turn, ",
                          timed ? "and asks for the time of all" : "within one time limit"),
             kStateArraySize);
}

struct IndicesCall {
  int32_t elements = 0;
  int32_t seconds = 0;
  v1::Array array;
};

std::optional<IndicesCall> ParseIndicesCall(absl::string_view line) {
  const std::vector<absl::string_view> words = absl::StrSplit(line, ' ', absl::SkipEmpty());
  if (words.size() < 4 || words[0] != kRunIndices) return std::nullopt;
  const std::optional<int32_t> elements = ParseCount(words[1]);
  const std::optional<int32_t> seconds = ParseCount(words[2]);
  absl::StatusOr<v1::Array> array =
      ParseIndices(absl::StrJoin(words.begin() + 3, words.end(), ","));
  if (!elements || !seconds || !array.ok()) return std::nullopt;
  return IndicesCall{*elements, *seconds, *std::move(array)};
}

}  // namespace

std::optional<FittedArray> FitArray(const v1::Job& job, absl::string_view body,
                                    const Partitions& cluster, Report& report) {
  if (!job.has_array() || HasNativeOption(job, job.groups(0), {"array"})) return std::nullopt;
  const std::optional<int64_t> known = cluster.MaxArraySize();
  const int64_t size = SizeOf(job.array());
  const int64_t index_limit = known.value_or(kUsualMaxArraySize);
  const int64_t most = std::min(index_limit, cluster.MaxArrayElements());
  if (HighestIndex(job.array()) < index_limit && size <= most) return std::nullopt;
  if (HasOwnArrayOption(job) || most == 0 || !absl::ConsumePrefix(&body, kBashLine)) {
    if (known && HighestIndex(job.array()) >= *known) {
      report.Add(Code::kNotAdmissible, "array",
                 absl::StrCat("the cluster's MaxArraySize is ", *known,
                              ", and every index must be below that"),
                 "use lower indices, and add an offset in the script");
    } else if (!known && !IsReadFrom(job, kManager)) {
      report.Add({Code::kBehaviorDiffers, v1::IMPACT_PREREQUISITE}, "array",
                 absl::StrCat("sbatch takes no index above ", kUsualMaxArraySize - 1,
                              " unless the site has raised its limit"),
                 kStateArraySize);
    }
    return std::nullopt;
  }
  const int64_t each = DivideUp(size, most);
  const int64_t elements = DivideUp(size, each);
  ReportFitting(job, elements, each, report);

  FittedArray fitted = {job};
  v1::Array& array = *fitted.job.mutable_array();
  array.clear_indices();
  array.add_indices()->set_last(static_cast<int32_t>(elements - 1));
  const int64_t seconds = each > 1 ? job.time_limit().seconds() : 0;
  if (seconds > 0) fitted.job.mutable_time_limit()->set_seconds(SaturatingMultiply(seconds, each));
  fitted.body = absl::StrCat(
      kBashLine, "\n", shell::MarkedOnce<jobglot::slurm::embedded::kRunIndicesSh>(kRunIndices),
      kRunIndices, " ", elements, " ", seconds, " ",
      absl::StrReplaceAll(FormatIndices(job.array()), {{",", " "}}), "\n", body);
  return fitted;
}

std::optional<v1::Job> WithOwnIndices(const v1::Job& job, const Limits& limits) {
  const absl::string_view script = job.groups(0).containers(0).script();
  if (!job.has_array() || !absl::StrContains(script, kRunIndices)) return std::nullopt;
  const std::vector<shell::Block> blocks = shell::FindBlocks(script);
  const auto block = absl::c_find_if(blocks, [](auto& each) { return each.name == kRunIndices; });
  if (block == blocks.end() || block->edited) return std::nullopt;
  const size_t start = block->whole.data() - script.data();
  // The first line of code after the block, and the rest.
  std::pair<absl::string_view, absl::string_view> after = {
      "", script.substr(start + block->whole.size())};
  while (shell::CodeOf(after.first).empty() && !after.second.empty())
    after = absl::StrSplit(after.second, absl::MaxSplits('\n', 1));
  const std::optional<IndicesCall> call =
      ParseIndicesCall(absl::StripAsciiWhitespace(shell::CodeOf(after.first)));
  if (!call || shell::CodeOutsideBlocks(script.substr(0, start)) != std::string() ||
      !CountsFromZero(job.array()) || SizeOf(job.array()) != call->elements ||
      SizeOf(call->array) > limits.array_size)
    return std::nullopt;

  v1::Job own = job;
  *own.mutable_array()->mutable_indices() = call->array.indices();
  own.mutable_groups(0)->mutable_containers(0)->set_script(
      absl::StrCat(script.substr(0, script.find('\n') + 1), after.second));
  if (call->seconds == 0) return own;
  // A --time that is too short for all of an element's indices came from the job's deadline.
  const int64_t all = call->seconds * DivideUp(SizeOf(call->array), call->elements);
  if (job.has_time_limit() && job.time_limit().seconds() < all)
    *own.mutable_deadline() = job.time_limit();
  own.mutable_time_limit()->set_seconds(call->seconds);
  return own;
}

}  // namespace jobglot::batch::slurm
