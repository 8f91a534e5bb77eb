// The daemon's log: one JSON object a line, on standard error.
#ifndef JOBGLOT_SERVICE_LOG_LOG_H_
#define JOBGLOT_SERVICE_LOG_LOG_H_

#include <cstdint>
#include <initializer_list>
#include <variant>

#include "absl/strings/string_view.h"

namespace jobglot::service {

enum class LogLevel : uint8_t { kDebug, kInfo, kWarning, kError };

// Never a job's contents, nor any other text that a caller sent but its request ID.
struct LogField {
  absl::string_view key;
  std::variant<absl::string_view, int64_t> value;
};

// Call it once, before any other thread starts.
void StartLog(LogLevel lowest);

bool IsLogged(LogLevel level);

void Log(LogLevel level, absl::string_view event, std::initializer_list<LogField> fields = {});

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_LOG_LOG_H_
