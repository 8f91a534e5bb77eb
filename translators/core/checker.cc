#include "translators/core/checker.h"

#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace jobglot {

std::string Checker::Path(absl::string_view field) const {
  const std::string above = parent_ == nullptr ? "" : parent_->Path();
  return JoinPath(index_ < 0 ? JoinPath(above, field_) : JoinPath(above, field_, index_), field);
}

void Checker::Refuse(Code code, absl::string_view field, std::string message,
                     std::string hint) const {
  report_.Add(code, Path(field), std::move(message), std::move(hint));
}

void Checker::InRange(absl::string_view field, int64_t value, int64_t least, int64_t most) const {
  if (value >= least && value <= most) return;
  Refuse(Code::kInvalidValue, field, absl::StrCat(value, " is out of range"),
         most == INT32_MAX && value < least ? absl::StrCat("use ", least, " or more")
                                            : absl::StrCat("use ", least, " to ", most));
}

void Checker::Present(absl::string_view field, absl::string_view text) const {
  if (text.empty()) {
    Refuse(Code::kMissingField, field, absl::StrCat(field, " is missing"), "add it");
  }
  NoNul(field, text);
}

void Checker::NoNul(absl::string_view field, absl::string_view text) const {
  if (!absl::StrContains(text, '\0')) return;
  Refuse(Code::kInvalidValue, field,
         "the text holds a NUL character, which no program can be given",
         "remove it, or encode the value");
}

void Checker::KnownEnum(absl::string_view field, bool is_known) const {
  if (is_known) return;
  Refuse(Code::kInvalidValue, field, "the value is not one that this release knows",
         "use one that job.proto lists");
}

void Checker::DistinctName(absl::string_view name,
                           absl::flat_hash_set<absl::string_view>& seen) const {
  if (name.empty() || seen.insert(name).second) return;
  Refuse(Code::kConflict, "name", absl::StrCat("the name ", Quoted(name), " is used twice"),
         "rename one");
}

void Checker::Seconds(absl::string_view field, google::protobuf::Duration& duration,
                      int64_t least) const {
  constexpr int64_t kLongest = 315'576'000'000;  // What a Duration may hold.
  if (duration.nanos() > 0 && duration.seconds() >= 0 && duration.seconds() < kLongest) {
    duration.set_seconds(duration.seconds() + 1);
    duration.clear_nanos();
    report_.Add(Code::kValueRounded, Path(field),
                absl::StrCat("the time is rounded up to ", duration.seconds(), " s"));
  }
  if (duration.seconds() >= least && duration.seconds() <= kLongest && duration.nanos() == 0)
    return;
  Refuse(Code::kInvalidValue, field, absl::StrCat(duration.seconds(), " s is out of range"),
         absl::StrCat("use ", least, " s or more, or leave it out"));
}

}  // namespace jobglot
