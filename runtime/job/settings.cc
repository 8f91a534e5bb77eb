#include "runtime/job/settings.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/text.h"
#include "runtime/contract.h"

namespace jobglot::run {
namespace {

// Small enough for milliseconds to fit in 64 bits, and an array's index in an int.
constexpr int64_t kLargestSetting = INT32_MAX;
constexpr size_t kMostArrayElements = 4'000'001;

struct NumberOption {
  const char* prefix;
  int64_t Settings::*field;
};
constexpr NumberOption kNumberOptions[] = {
    {contract::kTimeOption, &Settings::time_limit},
    {contract::kGraceOption, &Settings::grace},
    {contract::kGroupOption, &Settings::group},
};

struct TextOption {
  const char* prefix;
  std::string Settings::*field;
};
constexpr TextOption kTextOptions[] = {
    {contract::kNodesOption, &Settings::nodes},   {contract::kSlotsOption, &Settings::slots},
    {contract::kSignalOption, &Settings::signal}, {contract::kInputOption, &Settings::input},
    {contract::kOutputOption, &Settings::output}, {contract::kErrorOption, &Settings::error},
};

bool ParseIndices(std::string_view text, std::vector<int>& indices) {
  indices.clear();
  do {
    const int64_t first = ConsumeNumber(text).value_or(-1);
    const int64_t last = ConsumePrefix(text, "-") ? ConsumeNumber(text).value_or(-1) : first;
    const int64_t step = ConsumePrefix(text, ":") ? ConsumeNumber(text).value_or(0) : 1;
    if (first < 0 || last < first || last > kLargestSetting || step == 0) return false;
    if (indices.size() + (last - first) / step >= kMostArrayElements) return false;
    for (int64_t index = first; index <= last; index += step) indices.push_back(index);
  } while (ConsumePrefix(text, ","));
  return text.empty();
}

bool ParseSetting(std::string_view word, Settings& settings) {
  for (const NumberOption& option : kNumberOptions) {
    if (!ConsumePrefix(word, option.prefix)) continue;
    const int64_t number = ParseNumber(word).value_or(-1);
    settings.*option.field = number;
    return number >= 0 && number <= kLargestSetting;
  }
  for (const TextOption& option : kTextOptions) {
    if (!ConsumePrefix(word, option.prefix)) continue;
    settings.*option.field = word;
    return true;
  }
  if (word.starts_with(contract::kIgnoredOption)) return true;
  if (ConsumePrefix(word, contract::kArrayOption)) return ParseIndices(word, settings.array);
  if (ConsumePrefix(word, contract::kRestartOnOption)) {
    return ParseIndices(word, settings.restart_statuses);
  }
  if (ConsumePrefix(word, contract::kUnsetOption)) {
    AddWord(settings.unset, {word});
  } else if (word == contract::kAppendOption) {
    settings.append = true;
  } else if (word == contract::kNoRequeueOption) {
    settings.no_requeue = true;
  } else if (word.find('=') != std::string_view::npos && word[0] != '-' && word[0] != '=') {
    settings.variables.Apply(word);
  } else {
    return false;
  }
  return true;
}

}  // namespace

bool ParseSettings(const Words& words, Settings& settings, std::string& error) {
  if (words.empty()) return Fail(error, {"the settings are missing"});
  const std::optional<Words> parts = SplitWords(words[0]);
  if (!parts) return Fail(error, {"a quote in the settings is not closed"});
  for (const std::string& word : *parts) {
    if (ParseSetting(word, settings)) continue;
    return Fail(error, {"the setting '", word, "' is not valid, or needs a later jobglot-run"});
  }
  if (words.size() == 1) return true;
  const bool has_script = words[1] == contract::kScriptFlag;
  if (words.size() == 2 || (!has_script && words[1] != contract::kProgramFlag)) {
    return Fail(error, {"the settings must be followed by --script TEXT or by -- PROGRAM"});
  }
  if (has_script) settings.script = words[2];
  for (size_t i = has_script ? 3 : 2; i < words.size(); ++i)
    AddWord(settings.arguments, {words[i]});
  return true;
}

}  // namespace jobglot::run
