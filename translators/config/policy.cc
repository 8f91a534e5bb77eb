#include "translators/config/policy.h"

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"

namespace jobglot::config {
namespace {

// A star stops at a dot, so that "10.0.0.*:*" cannot be met by a name in someone's own domain.
bool MatchesPattern(absl::string_view pattern, absl::string_view text) {
  const size_t star = pattern.find('*');
  if (star == absl::string_view::npos) return pattern == text;
  if (!absl::ConsumePrefix(&text, pattern.substr(0, star))) return false;
  while (!MatchesPattern(pattern.substr(star + 1), text)) {
    if (text.empty() || text.front() == '.' || text.front() == ':') return false;
    text.remove_prefix(1);
  }
  return true;
}

bool IsAllowed(const std::vector<std::string>& patterns, const Source& source,
               absl::string_view text) {
  constexpr absl::string_view kNamespace = "{namespace}";
  constexpr size_t kLongest = 300;
  return !source.from_team || absl::c_any_of(patterns, [&](const std::string& pattern) {
    if (pattern == "*") return true;
    if (source.name_space.empty() && absl::StrContains(pattern, kNamespace)) return false;
    return text.size() <= kLongest &&
           MatchesPattern(absl::StrReplaceAll(pattern, {{kNamespace, source.name_space}}), text);
  });
}

}  // namespace

bool Policy::AllowsVariable(const Source& source, absl::string_view name) const {
  return IsAllowed(allowed_variables, source, name);
}

bool Policy::AllowsEndpoint(const Source& source, absl::string_view endpoint) const {
  return IsAllowed(allowed_endpoints, source, endpoint);
}

}  // namespace jobglot::config
