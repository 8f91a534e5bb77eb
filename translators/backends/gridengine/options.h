// The options of Grid Engine's qsub, and the syntax of its directives and values.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_GRIDENGINE_OPTIONS_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_GRIDENGINE_OPTIONS_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/batch/header/option_table.h"
#include "translators/batch/log_names.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"

namespace jobglot::batch::gridengine {

inline constexpr absl::string_view kManager = "gridengine";

const OptionTable& Options();

inline constexpr auto kLogSigns = std::to_array<LogSign>(
    {{"$JOB_ID", 'A'}, {"$TASK_ID", 'a'}, {"$JOB_NAME", 'x'}, {"$USER", 'u'}, {"$HOSTNAME", 'N'}});

// The names under which sites count a slot's memory, and its GPUs.
inline constexpr absl::string_view kMemoryResources =
    "h_vmem mem_free m_mem_free virtual_free vf mf h_rss h_data s_vmem mem rmem tmem vmem memory "
    "ram ram_free mem_req mem_token";
inline constexpr absl::string_view kGpuResources = "gpu gpus ngpus cuda gpu_card num_gpu";

// See Dialect::split_words and Dialect::quote.
std::vector<std::string> SplitDirective(absl::string_view text, const Place& place, Report& report);
std::optional<std::string> QuoteValue(absl::string_view value);

// Seconds, or H:M:S.
std::optional<int64_t> ParseTime(absl::string_view text);

// 1024 for "K" and 1000 for "k", and so on. One for no letter, and zero for any other text.
int64_t UnitOf(absl::string_view letter);
std::optional<int64_t> ParseSize(absl::string_view text);

// The value of -t. qsub turns a falling range round, so "1-0" starts at 0.
std::optional<v1::Array> ParseTasks(absl::string_view text);

// The least that a range such as "8", "2-8" or "-8" allows.
std::optional<int32_t> LeastSlots(absl::string_view range);

}  // namespace jobglot::batch::gridengine

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_GRIDENGINE_OPTIONS_H_
