#include "translators/emulation/survey/sightings.h"

#include <algorithm>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace jobglot::emulation {

void Sightings::Add(absl::string_view what, int line) {
  const auto is_same = [&](const Sighting& each) {
    return each.what == what && (!what.empty() || each.line == line);
  };
  if (!full() && absl::c_none_of(seen_, is_same)) seen_.push_back({std::string(what), line});
}

void Sightings::Tell(Finding finding, absl::string_view field, absl::string_view message,
                     absl::string_view hint, Report& report) const {
  if (empty()) return;
  std::vector<Sighting> named(seen_.begin(), seen_.end() - (full() ? 1 : 0));
  absl::c_stable_sort(named, [](const Sighting& a, const Sighting& b) { return a.line < b.line; });
  // The diagnostic has a line of its own, which will do if all are on it.
  const bool has_lines = named.front().line != named.back().line;
  std::vector<std::string> items;
  for (size_t i = 0; i < named.size(); ++i) {
    const auto& [what, line] = named[i];
    const bool ends_line =
        has_lines && line > 0 && (i + 1 == named.size() || named[i + 1].line != line);
    const std::string where =
        ends_line ? absl::StrCat("line ", report.LineForUser(field, line)) : "";
    if (!what.empty()) {
      items.push_back(ends_line ? absl::StrCat(Quoted(what), " (", where, ")") : Quoted(what));
    } else if (ends_line) {
      items.push_back(where);
    }
  }
  report.AddAtLine(finding, field, named.front().line,
                   absl::StrCat(message, items.empty() ? "" : ": ", absl::StrJoin(items, ", "),
                                full() ? " and more" : ""),
                   std::string(hint));
}

}  // namespace jobglot::emulation
