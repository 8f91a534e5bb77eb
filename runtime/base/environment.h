// A set of environment variables.
#ifndef JOBGLOT_RUNTIME_BASE_ENVIRONMENT_H_
#define JOBGLOT_RUNTIME_BASE_ENVIRONMENT_H_

#include <cstdint>
#include <string_view>

#include "runtime/base/text.h"

namespace jobglot::run {

struct Environment {
  // That of this process.
  static Environment Current();

  bool Has(std::string_view name) const;
  // Empty if it is not set. The view ends with a NUL, and lasts until the next change.
  std::string_view Get(std::string_view name) const;
  // `fallback` if it is not set, or not a number.
  int64_t Number(std::string_view name, int64_t fallback) const;

  void Set(std::string_view name, Piece value);
  void Unset(std::string_view name);
  // NAME=VALUE sets a variable, and a bare NAME unsets it.
  void Apply(std::string_view change);

  Words entries;  // Each is NAME=VALUE.
};

// A variable of this process. Empty if it is not set.
std::string_view GetVariable(const char* name);

}  // namespace jobglot::run

#endif  // JOBGLOT_RUNTIME_BASE_ENVIRONMENT_H_
