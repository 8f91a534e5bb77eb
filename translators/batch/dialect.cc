#include "translators/batch/dialect.h"

#include <cstdint>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "translators/batch/header/directives.h"
#include "translators/batch/header/values.h"
#include "translators/batch/log_names.h"
#include "translators/batch/site/section.h"
#include "translators/core/array.h"
#include "translators/core/codes.h"

namespace jobglot::batch {

void Reading::Leave(absl::string_view name, std::string rest) const {
  Directive left = directives.Remove(name).value_or(Directive());
  left.value = std::move(rest);
  if (!left.value->empty()) directives.Set(std::move(left));
}

void Reading::SetArray(absl::string_view name, v1::Array array) const {
  if (SizeOf(array) > limits.array_size) {
    return Tell(Code::kLimitExceeded, name,
                absl::StrCat("the array names more than ", limits.array_size, " indices"),
                "split the job");
  }
  if (RemoveRepeatedIndices(array))
    Tell(Code::kConverted, name, "an index that is named twice runs once");
  Trace(name, "array");
  *job.mutable_array() = std::move(array);
}

bool Reading::AddOtherResource(absl::string_view name, int64_t count,
                               v1::Resources& resources) const {
  const auto known = absl::c_find_if(
      site.gres, [&](const auto& each) { return each.second == name && name != kNoGres; });
  if (known != site.gres.end()) (*resources.mutable_other())[known->first] = absl::StrCat(count);
  return known != site.gres.end();
}

void ReadLogNames(const Reading& from, absl::string_view output, absl::string_view error,
                  LogSigns signs) {
  v1::Job& job = from.job;
  if (!from.Peek(error).empty())
    job.mutable_logs()->set_error(
        ReadLogName(from.Take(error, "logs.error"), signs, job.has_array()));
  if (!from.Peek(output).empty())
    job.mutable_logs()->set_output(
        ReadLogName(from.Take(output, "logs.output"), signs, job.has_array()));
}

}  // namespace jobglot::batch
