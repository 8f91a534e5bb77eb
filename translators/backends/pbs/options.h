// The options of qsub, for PBS Professional and Torque together, and the syntax of their values.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_PBS_OPTIONS_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_PBS_OPTIONS_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/string_view.h"
#include "translators/batch/header/option_table.h"
#include "translators/batch/log_names.h"

namespace jobglot::batch::pbs {

inline constexpr absl::string_view kManager = "pbs";

const OptionTable& Options();

// Torque fills in the variables, and PBS Professional the array's index.
inline constexpr auto kLogSigns = std::to_array<LogSign>({{"^array_index^", 'a'},
                                                          {"$PBS_JOBID", 'j'},
                                                          {"${PBS_JOBID}", 'j'},
                                                          {"$PBS_JOBNAME", 'x'},
                                                          {"${PBS_JOBNAME}", 'x'}});

// "16gb", in bytes. A bare number is bytes too, and a word has eight.
std::optional<int64_t> ParseSize(absl::string_view text);
std::string FormatSize(int64_t bytes);

// One of the parts between the "+" of `select` or `nodes`.
struct Chunk {
  int32_t count = 1;
  // Each is NAME=VALUE. In `nodes` it may also be a bare property, or the host in the place of the
  // count.
  std::vector<std::pair<std::string, std::optional<std::string>>> resources;
};
std::optional<std::vector<Chunk>> ParseChunks(absl::string_view text, bool is_select);

}  // namespace jobglot::batch::pbs

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_PBS_OPTIONS_H_
