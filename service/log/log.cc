#include "service/log/log.h"

#include <array>
#include <string>

#include "absl/strings/escaping.h"
#include "spdlog/sinks/stdout_sinks.h"
#include "spdlog/spdlog.h"
#include "translators/core/encoding.h"
#include "translators/document/emit.h"
#include "translators/document/node.h"

namespace jobglot::service {
namespace {

using document::Node;

spdlog::level::level_enum ToSpdlog(LogLevel level) {
  constexpr std::array kLevels = {spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                                  spdlog::level::err};
  return kLevels[static_cast<size_t>(level)];
}

Node ToNode(const LogField& field) {
  if (const auto* number = std::get_if<int64_t>(&field.value)) return Node::Int(*number);
  // A file's name may be any bytes, and JSON may not.
  const absl::string_view text = std::get<absl::string_view>(field.value);
  return IsUtf8(text) ? Node::String(text) : Node::String(absl::CHexEscape(text));
}

}  // namespace

void StartLog(LogLevel lowest) {
  spdlog::set_default_logger(spdlog::stderr_logger_mt("jobglotd"));
  spdlog::set_pattern(R"({"time": "%Y-%m-%dT%H:%M:%S.%fZ", "level": "%l", %v})",
                      spdlog::pattern_time_type::utc);
  spdlog::set_level(ToSpdlog(lowest));
}

bool IsLogged(LogLevel level) { return spdlog::should_log(ToSpdlog(level)); }

void Log(LogLevel level, absl::string_view event, std::initializer_list<LogField> fields) {
  if (!IsLogged(level)) return;
  Node entry = Node::Map();
  entry.Add("event", event);
  for (const LogField& field : fields) entry.Add(field.key, ToNode(field));
  // The pattern has the braces.
  const std::string json = document::ToCompactJson(entry);
  spdlog::default_logger_raw()->log(ToSpdlog(level),
                                    spdlog::string_view_t(json.data() + 1, json.size() - 2));
}

}  // namespace jobglot::service
