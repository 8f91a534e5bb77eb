// What a plugin does not write, from what it says that it does.
#ifndef JOBGLOT_SUPPORT_PLUGINS_DROPPED_FIELDS_H_
#define JOBGLOT_SUPPORT_PLUGINS_DROPPED_FIELDS_H_

#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "jobglot/v1/job.pb.h"
#include "translators/core/field_rules.h"
#include "translators/core/report.h"

namespace jobglot::plugins {

class DroppedFields {
 public:
  // A name in `written` that is no field of this release's Job is ignored.
  DroppedFields(std::string backend, const absl::flat_hash_set<std::string>& written);
  // The rules point into the strings.
  DroppedFields(const DroppedFields&) = delete;
  DroppedFields& operator=(const DroppedFields&) = delete;

  // For the job as it is sent, with the variables, wrapper and image that the engine has added.
  void Apply(v1::Job job, Report& report) const;

  // Sorted.
  const std::vector<std::string>& fields() const { return fields_; }

 private:
  std::string backend_;
  std::string hint_;
  std::vector<std::string> fields_;
  FieldRules rules_;
};

}  // namespace jobglot::plugins

#endif  // JOBGLOT_SUPPORT_PLUGINS_DROPPED_FIELDS_H_
