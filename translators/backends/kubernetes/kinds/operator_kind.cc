#include "translators/backends/kubernetes/kinds/operator_kind.h"

#include <array>
#include <string>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "jobglot/v1/job.pb.h"
#include "translators/backends/kubernetes/kinds/kind_parts.h"
#include "translators/core/job_lists.h"

namespace jobglot::kubernetes {
namespace {

std::array<const OperatorKind*, 4> OperatorKinds() {
  return {&PyTorchJobKind(), &MpiJobKind(), &TrainJobKind(), &VolcanoJobKind()};
}

// A kind's further spellings start with its own.
bool IsKindSpelling(const std::string& spelling) {
  return spelling == kGangSpelling || spelling == kImpliedPolicy ||
         absl::c_any_of(OperatorKinds(), [&](const OperatorKind* kind) {
           return absl::StartsWith(spelling, SpellingOf(*kind));
         });
}

}  // namespace

const OperatorKind* FindOperatorKind(absl::string_view name) {
  for (const OperatorKind* kind : OperatorKinds()) {
    if (kind->choice == name || kind->type == name) return kind;
  }
  return nullptr;
}

const OperatorKind* OperatorKindOf(const v1::Job& job) {
  for (absl::string_view spelling : job.spellings()) {
    if (!absl::ConsumePrefix(&spelling, "kubernetes:")) continue;
    if (const OperatorKind* kind = FindOperatorKind(spelling)) return kind;
  }
  return nullptr;
}

std::string SpellingOf(const OperatorKind& kind) {
  return absl::StrCat("kubernetes:", kind.choice);
}

void RemoveKindSpellings(v1::Job& job) {
  EraseIf(*job.mutable_spellings(), IsKindSpelling);
  for (v1::TaskGroup& group : *job.mutable_groups()) {
    EraseIf(*group.mutable_spellings(), IsKindSpelling);
  }
}

}  // namespace jobglot::kubernetes
