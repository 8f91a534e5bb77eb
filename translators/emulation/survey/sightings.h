// Gathers the places in a script that one diagnostic is about.
#ifndef JOBGLOT_TRANSLATORS_EMULATION_SURVEY_SIGHTINGS_H_
#define JOBGLOT_TRANSLATORS_EMULATION_SURVEY_SIGHTINGS_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "translators/core/report.h"

namespace jobglot::emulation {

class Sightings {
 public:
  // `what` may be empty, and `line` zero. A thing counts once, where it is first seen.
  void Add(absl::string_view what, int line);

  bool empty() const { return seen_.empty(); }
  // Whether further ones would change nothing.
  bool full() const { return seen_.size() > kMostNamed; }

  // Adds a diagnostic at the first line, unless nothing was seen. Its message ends in the list.
  void Tell(Finding finding, absl::string_view field, absl::string_view message,
            absl::string_view hint, Report& report) const;

 private:
  static constexpr size_t kMostNamed = 8;

  struct Sighting {
    std::string what;
    int line;
  };

  std::vector<Sighting> seen_;
};

}  // namespace jobglot::emulation

#endif  // JOBGLOT_TRANSLATORS_EMULATION_SURVEY_SIGHTINGS_H_
