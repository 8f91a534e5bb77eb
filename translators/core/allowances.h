// The findings that a caller accepts, from the `allow` of a request and of its profiles.
#ifndef JOBGLOT_TRANSLATORS_CORE_ALLOWANCES_H_
#define JOBGLOT_TRANSLATORS_CORE_ALLOWANCES_H_

#include <string>
#include <utility>
#include <vector>

#include "absl/strings/string_view.h"
#include "jobglot/v1/diagnostic.pb.h"
#include "translators/core/report.h"

namespace jobglot {

// Every finding is compared with every entry, so a list of them is bounded.
inline constexpr int kMostAllowEntries = 1000;

// Each entry is "all", "CODE" or "CODE:PATH".
class Allowances {
 public:
  using Entries = std::vector<std::string>;

  Allowances() = default;
  explicit Allowances(Entries request) : request_(std::move(request)) {}

  // Adds a profile's list, which must outlive this object. With several sites, a finding is
  // accepted if the request accepts it or if every site does.
  void AddSite(const Entries* site);

  // A PATH covers the diagnostic's `path` or `field`, and whatever lies below either.
  bool Accepts(const v1::Diagnostic& diagnostic) const;

  // Whether Accepts needs a diagnostic's path to judge one of this code.
  bool NamesPathsOf(absl::string_view code) const;

 private:
  Entries request_;
  std::vector<const Entries*> sites_;
};

// Reports an entry that is malformed, or that names an error or an unknown code. Plugins have codes
// of their own, so `with_plugins` lets unknown ones pass.
void CheckAllowEntry(absl::string_view entry, bool with_plugins, const Place& place,
                     Report& report);

// The narrowest entry that accepts the diagnostic.
std::string AllowEntryFor(const v1::Diagnostic& diagnostic);

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_CORE_ALLOWANCES_H_
