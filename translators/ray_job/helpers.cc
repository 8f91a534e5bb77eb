#include "translators/ray_job/helpers.h"

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "translators/shell/blocks.h"

namespace jobglot::ray_job {
namespace {

bool HasHelpersName(const document::Node& variable) {
  return absl::StartsWith(variable.key(), "JOBGLOT_");
}

// The first variable that has a block and is no longer a helper, or null.
const document::Node* FindEditedHelper(const document::Node& env_vars) {
  const auto found = absl::c_find_if(env_vars.children(), [](const document::Node& each) {
    return HasHelpersName(each) && !IsHelper(each) && !shell::FindBlocks(each.text()).empty();
  });
  return found == env_vars.children().end() ? nullptr : &*found;
}

}  // namespace

bool IsHelper(const document::Node& variable) {
  return HasHelpersName(variable) && shell::IsOnlyBlocks(variable.text());
}

bool HasUneditedDriver(const document::Node& env_vars) {
  return shell::IsOnlyBlocks(env_vars.TextAt(kDriverVariable), kDriverBlock) &&
         FindEditedHelper(env_vars) == nullptr;
}

void ReportUnreadDriver(const document::Node& env_vars, const Place& place, Report& report) {
  const auto is_marked = [](const document::Node& each) {
    return IsHelper(each) || shell::HasMark(each.text(), kDriverBlock);
  };
  if (env_vars.Find(kDriverVariable) == nullptr || absl::c_none_of(env_vars.children(), is_marked))
    return;
  const document::Node* edited = FindEditedHelper(env_vars);
  shell::ReportNotReadBackAt(edited == nullptr ? "" : edited->text(), place, report);
}

}  // namespace jobglot::ray_job
