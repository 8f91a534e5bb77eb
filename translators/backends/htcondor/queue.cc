#include "translators/backends/htcondor/queue.h"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <iterator>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "translators/backends/htcondor/macros.h"
#include "translators/batch/header/script.h"
#include "translators/core/chars.h"
#include "translators/core/encoding.h"
#include "translators/core/status_macros.h"

namespace jobglot::batch::htcondor {
namespace {

constexpr CharSet kSeparators(" \t,");

void AddItems(Queue::Source source, absl::string_view text, std::vector<std::string>& items) {
  for (absl::string_view line : absl::StrSplit(text, '\n')) {
    line = absl::StripAsciiWhitespace(line);
    if (line.empty() || line.front() == '#') continue;
    if (source == Queue::Source::kFrom) {
      items.emplace_back(line);
    } else {
      for (const absl::string_view item :
           absl::StrSplit(line, absl::ByAnyChar(" \t,"), absl::SkipEmpty()))
        items.emplace_back(item);
    }
  }
}

// Reads the count and the variables, and removes them and the keyword from `text`.
absl::Status ParseHead(absl::string_view& text, Queue& queue) {
  constexpr auto kKeywords = std::to_array<absl::string_view>({"", "in", "from", "matching"});
  std::string count;
  while (queue.source == Queue::Source::kNone &&
         !(text = text.substr(kSeparators.RunIn(text))).empty()) {
    const size_t letters = absl::ascii_isalpha(text.front()) || text.front() == '_'
                               ? CharSet::AlnumAnd("_.").RunIn(text)
                               : 0;
    const absl::string_view word = text.substr(0, std::max<size_t>(letters, 1));
    text.remove_prefix(word.size());
    const auto* keyword = absl::c_find(kKeywords, absl::AsciiStrToLower(word));
    if (keyword != kKeywords.end()) {
      queue.source = static_cast<Queue::Source>(keyword - kKeywords.begin());
    } else if (letters > 0) {
      queue.variables.emplace_back(word);
    } else {
      absl::StrAppend(&count, word);
    }
  }
  queue.count = count.empty() ? 1 : Calculate(count).value_or(-1);
  if (queue.count < 0 || (queue.source == Queue::Source::kNone && !queue.variables.empty()))
    return absl::InvalidArgumentError("the number of jobs is not a whole number");
  if (queue.source != Queue::Source::kNone && queue.variables.empty()) queue.variables = {"Item"};
  return absl::OkStatus();
}

// As in Python, but without a step backwards.
std::vector<Item> Slice(absl::string_view slice, std::vector<std::string> items) {
  if (slice.empty()) slice = "[:]";
  const std::vector<absl::string_view> parts =
      absl::StrSplit(slice.substr(1, slice.size() - 2), ':');
  const int64_t size = std::ssize(items);
  const auto bound = [&](size_t part, int64_t otherwise) {
    const int64_t value =
        part < parts.size() ? Calculate(parts[part]).value_or(otherwise) : otherwise;
    return std::clamp<int64_t>(value < 0 ? value + size : value, 0, size);
  };
  std::vector<Item> picked;
  const int64_t end = parts.size() == 1 ? std::min(bound(0, 0) + 1, size) : bound(1, size);
  for (int64_t i = bound(0, 0); i < end; i += std::max<int64_t>(bound(2, 1), 1))
    picked.push_back({i, std::move(items[i])});
  return picked;
}

std::vector<std::string> MatchFiles(absl::string_view patterns,
                                    const google::protobuf::RepeatedPtrField<v1::File>& files) {
  std::set<std::string> found;
  for (const absl::string_view pattern :
       absl::StrSplit(patterns, absl::ByAnyChar(" \t,()"), absl::SkipEmpty())) {
    for (const v1::File& file : files) {
      if (fnmatch(std::string(absl::StripPrefix(pattern, "./")).c_str(), file.path().c_str(),
                  FNM_PATHNAME) == 0)
        found.insert(absl::StrCat(absl::StartsWith(pattern, "./") ? "./" : "", file.path()));
    }
  }
  return {found.begin(), found.end()};
}

}  // namespace

absl::StatusOr<Queue> ParseQueue(absl::string_view arguments, absl::string_view& rest) {
  Queue queue = {
      .text = std::string(absl::StripTrailingAsciiWhitespace(absl::StrCat("queue ", arguments)))};
  JOBGLOT_RETURN_IF_ERROR(ParseHead(arguments, queue));
  arguments = absl::StripAsciiWhitespace(arguments);
  if (absl::StartsWith(arguments, "[") && absl::StrContains(arguments, ']')) {
    queue.slice = std::string(arguments.substr(0, arguments.find(']') + 1));
    arguments = absl::StripAsciiWhitespace(arguments.substr(queue.slice.size()));
  }
  std::string list(arguments);
  const bool has_list = absl::ConsumePrefix(&arguments, "(");
  if (has_list) {
    bool is_closed = absl::ConsumeSuffix(&arguments, ")");
    list = std::string(arguments);
    while (!is_closed) {
      if (rest.empty())
        return absl::InvalidArgumentError(
            "the list of items is never closed by a line that starts with \")\"");
      const absl::string_view line = ConsumeScriptLine(rest);
      absl::StrAppend(&queue.text, "\n", line);
      is_closed = absl::StartsWith(absl::StripLeadingAsciiWhitespace(line), ")");
      if (!is_closed) absl::StrAppend(&list, "\n", line);
    }
  }
  if (queue.source == Queue::Source::kMatching ||
      (queue.source == Queue::Source::kFrom && !has_list)) {
    queue.elsewhere = std::move(list);
    if (queue.elsewhere.empty())
      return absl::InvalidArgumentError("nothing says where the items are");
  } else if (queue.source != Queue::Source::kNone) {
    AddItems(queue.source, list, queue.items.emplace());
  }
  return queue;
}

std::optional<std::vector<Item>> ItemsOf(
    const Queue& queue, const google::protobuf::RepeatedPtrField<v1::File>& files) {
  if (queue.source == Queue::Source::kNone) return std::vector<Item>(1);
  if (queue.items) return Slice(queue.slice, *queue.items);
  std::vector<std::string> items;
  if (queue.source == Queue::Source::kMatching) items = MatchFiles(queue.elsewhere, files);
  for (const v1::File& file : files) {
    if (queue.source == Queue::Source::kFrom &&
        file.path() == absl::StripPrefix(queue.elsewhere, "./") && IsUtf8(file.content()))
      AddItems(queue.source, file.content(), items);
  }
  if (items.empty()) return std::nullopt;
  return Slice(queue.slice, std::move(items));
}

std::vector<std::string> ValuesOf(const Queue& queue, absl::string_view item) {
  std::vector<std::string> values;
  for (size_t i = 1; i < queue.variables.size(); ++i) {
    values.emplace_back(item.substr(0, kSeparators.RunOutside(item)));
    item = absl::StripLeadingAsciiWhitespace(absl::StripPrefix(
        absl::StripLeadingAsciiWhitespace(item.substr(values.back().size())), ","));
  }
  if (!queue.variables.empty()) values.emplace_back(item);
  return values;
}

}  // namespace jobglot::batch::htcondor
