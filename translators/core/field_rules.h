// A table of Job fields to report whenever they are set.
#ifndef JOBGLOT_TRANSLATORS_CORE_FIELD_RULES_H_
#define JOBGLOT_TRANSLATORS_CORE_FIELD_RULES_H_

#include <initializer_list>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "google/protobuf/descriptor.h"
#include "jobglot/v1/job.pb.h"
#include "translators/core/report.h"

namespace jobglot {

struct FieldRule {
  // Without indices: "groups.placement.features". A rule for a field of "groups.containers" holds
  // for "groups.init_containers" too.
  absl::string_view field;
  std::string message;
  std::string hint;
  Finding code = Code::kFieldDropped;
  // For a boolean whose false is what the manager does anyway.
  bool only_if_true = false;
};

class FieldRules {
 public:
  FieldRules() = default;
  // Aborts if a rule names no field: that is a fault of the program, and every test meets it.
  explicit FieldRules(std::vector<FieldRule> rules);
  FieldRules(std::initializer_list<FieldRule> rules) : FieldRules(std::vector<FieldRule>(rules)) {}

  void Apply(const v1::Job& job, Report& report) const;

  std::vector<std::string> fields() const;

 private:
  // The rules form a tree like the message's, so that an unset part is skipped whole.
  struct Branch {
    const google::protobuf::FieldDescriptor* field = nullptr;
    int rule = -1;
    std::vector<Branch> branches;
  };
  struct Trail;

  void Insert(absl::string_view field, int rule);
  void Visit(const google::protobuf::Message& message, const Branch& parent, const Trail* trail,
             Report& report) const;

  std::vector<FieldRule> rules_;
  Branch root_;
};

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_CORE_FIELD_RULES_H_
