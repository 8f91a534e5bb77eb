// Moves directives into the fields of a Job, and notes where each came from.
#ifndef JOBGLOT_TRANSLATORS_BATCH_HEADER_LIFTER_H_
#define JOBGLOT_TRANSLATORS_BATCH_HEADER_LIFTER_H_

#include <string>
#include <utility>

#include "absl/strings/string_view.h"
#include "translators/batch/header/directives.h"
#include "translators/core/codes.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"

namespace jobglot::batch {

// What is left in `directives` at the end has no field, and goes to native_configs.
struct Lifter {
  Directives& directives;
  SourceMap& origins;
  Report& report;

  bool Has(absl::string_view name) const { return directives.Find(name) != nullptr; }
  absl::string_view Peek(absl::string_view name) const { return directives.ValueOf(name); }

  // Removes an option that is there, as the origin of `field`, and returns its value.
  std::string Take(absl::string_view name, std::string field) const {
    Directive taken = directives.Remove(name).value_or(Directive{});
    origins.Record(std::move(field), taken.place());
    return std::move(taken.value).value_or("");
  }

  // The value, or empty. An option with an empty value stays native.
  std::string TakeText(absl::string_view name, std::string field) const {
    return Peek(name).empty() ? "" : Take(name, std::move(field));
  }

  // The option, which is there, is an origin of `field`.
  void Trace(absl::string_view name, std::string field) const {
    origins.Record(std::move(field), directives.Find(name)->place());
  }

  void Tell(Finding finding, absl::string_view name, std::string message,
            std::string hint = "") const {
    report.AddAt(finding, directives.Find(name)->place(), std::move(message), std::move(hint));
  }
};

}  // namespace jobglot::batch

#endif  // JOBGLOT_TRANSLATORS_BATCH_HEADER_LIFTER_H_
