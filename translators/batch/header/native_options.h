// Options of an OptionTable as entries of native_configs. The entries of a list, such as those of
// "-l", are a mapping of their own, and the uses of a repeated option are a list.
#ifndef JOBGLOT_TRANSLATORS_BATCH_HEADER_NATIVE_OPTIONS_H_
#define JOBGLOT_TRANSLATORS_BATCH_HEADER_NATIVE_OPTIONS_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/batch/header/directives.h"
#include "translators/batch/header/option_table.h"
#include "translators/core/report.h"

namespace jobglot::batch {

// Puts the directive into the job's native_configs, and returns its field.
std::string SetNativeOption(const OptionTable& table, absl::string_view manager,
                            const Directive& directive, v1::Job& job);

// Removes the option, or one of its entries, from there.
void EraseNativeOption(const OptionTable& table, absl::string_view manager, absl::string_view name,
                       v1::Job& job);

struct NativeOptions {
  // Each has the field that it came from.
  Directives set;
  // Those that are false or null, which take an option away.
  std::vector<Directive> removed;
};

// Adds the entries of `config`, which is at `field`, and reports those that the submit command
// would refuse.
void AddNativeOptions(const OptionTable& table, const google::protobuf::Struct& config,
                      const std::string& field, NativeOptions& options, Report& report);

// The options of the job itself, without those that are refused.
Directives NativeOptionsOf(const OptionTable& table, absl::string_view manager, const v1::Job& job);

}  // namespace jobglot::batch

#endif  // JOBGLOT_TRANSLATORS_BATCH_HEADER_NATIVE_OPTIONS_H_
