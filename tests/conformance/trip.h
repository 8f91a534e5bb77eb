// Sends a job through a backend's writer and reader, and sees what became of each field.
#ifndef JOBGLOT_TESTS_CONFORMANCE_TRIP_H_
#define JOBGLOT_TESTS_CONFORMANCE_TRIP_H_

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "translators/engine/engine.h"

namespace jobglot::testing {

// From best to worst.
enum class Fate : uint8_t { kExact, kApproximated, kDropped, kRefused, kLostSilently };

struct Trip {
  absl::Status status;
  std::string written;
  std::vector<v1::Diagnostic> diagnostics;
  // For each value that the job sets, by its path.
  std::map<std::string, Fate> fates;
  // The job, the output and what was read back, for a failure's message.
  std::string account;

  std::vector<std::string> SilentLosses() const;
  // The values that are left out with a milder impact than the loss of their field has.
  std::vector<std::string> UnderstatedLosses() const;
  // The worst impact that is reported for the value.
  v1::Impact ImpactOn(const std::string& leaf) const;
};

Trip TakeTrip(const Engine& engine, const v1::Job& job, const BackendTraits& backend,
              absl::string_view variant = "");

// The same, for a result that is already there.
std::map<std::string, Fate> FatesOf(const v1::Job& sent, const v1::Job& returned,
                                    const std::vector<v1::Diagnostic>& diagnostics);

}  // namespace jobglot::testing

#endif  // JOBGLOT_TESTS_CONFORMANCE_TRIP_H_
