#include "translators/core/field_rules.h"

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace jobglot {

// The way from the Job to a field. It lives on the stack, and becomes text only for a diagnostic.
struct FieldRules::Trail {
  const Trail* parent;
  const google::protobuf::FieldDescriptor* field;
  int index;

  std::string Path() const {
    const std::string above = parent == nullptr ? "" : parent->Path();
    return index < 0 ? JoinPath(above, field->name()) : JoinPath(above, field->name(), index);
  }
};

FieldRules::FieldRules(std::vector<FieldRule> rules) : rules_(std::move(rules)) {
  for (int i = 0; i < std::ssize(rules_); ++i) {
    absl::string_view field = rules_[i].field;
    Insert(field, i);
    if (absl::ConsumePrefix(&field, "groups.containers.")) {
      Insert(absl::StrCat("groups.init_containers.", field), i);
    }
  }
}

void FieldRules::Insert(absl::string_view field, int rule) {
  Branch* branch = &root_;
  const google::protobuf::Descriptor* message = v1::Job::descriptor();
  for (const absl::string_view name : absl::StrSplit(field, '.')) {
    const auto* found = message == nullptr ? nullptr : message->FindFieldByName(std::string(name));
    if (found == nullptr) {
      std::cerr << "FieldRules: a Job has no field " << field << "\n";
      std::abort();
    }
    std::vector<Branch>& below = branch->branches;
    const auto known = std::find_if(below.begin(), below.end(),
                                    [&](const Branch& each) { return each.field == found; });
    branch = known != below.end() ? &*known : &below.emplace_back(Branch{.field = found});
    message = found->message_type();
  }
  branch->rule = rule;
}

void FieldRules::Apply(const v1::Job& job, Report& report) const {
  Visit(job, root_, nullptr, report);
}

void FieldRules::Visit(const google::protobuf::Message& message, const Branch& parent,
                       const Trail* trail, Report& report) const {
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  for (const Branch& branch : parent.branches) {
    const auto* field = branch.field;
    const int count = field->is_repeated() ? reflection.FieldSize(message, field)
                                           : static_cast<int>(reflection.HasField(message, field));
    if (count == 0) continue;
    Trail step{trail, field, -1};
    if (branch.rule >= 0) {
      const FieldRule& rule = rules_[branch.rule];
      if (rule.only_if_true && !reflection.GetBool(message, field)) continue;
      report.Add(rule.code, step.Path(), rule.message, rule.hint);
    } else if (field->is_repeated()) {
      for (step.index = 0; step.index < count; ++step.index) {
        Visit(reflection.GetRepeatedMessage(message, field, step.index), branch, &step, report);
      }
    } else {
      Visit(reflection.GetMessage(message, field), branch, &step, report);
    }
  }
}

std::vector<std::string> FieldRules::fields() const {
  std::vector<std::string> fields;
  fields.reserve(rules_.size());
  for (const FieldRule& rule : rules_) fields.emplace_back(rule.field);
  std::sort(fields.begin(), fields.end());
  return fields;
}

}  // namespace jobglot
