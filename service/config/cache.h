// The file in --cache-dir, which keeps the last good version of each source over a restart.
#ifndef JOBGLOT_SERVICE_CONFIG_CACHE_H_
#define JOBGLOT_SERVICE_CONFIG_CACHE_H_

#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "translators/config/name_conflicts.h"
#include "translators/config/source.h"

namespace jobglot::service {

// An origin is where sources come from: "files", or a watched resource such as "configmaps".
using SourcesByOrigin = std::map<std::string, config::Sources>;

struct Cache {
  SourcesByOrigin sources;
  // The file that owned each profile or backend name.
  config::NameOwners owners;

  bool operator==(const Cache&) const = default;
};

// Empty if the folder holds no cache yet.
absl::StatusOr<Cache> ReadCache(const std::string& folder);

// Makes the folder if need be.
absl::Status WriteCache(const std::string& folder, const Cache& cache);

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_CONFIG_CACHE_H_
