#include "translators/core/array.h"

#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "translators/core/report.h"

namespace jobglot {
namespace {

bool ParseIndex(absl::string_view text, int32_t& index) {
  return text.find_first_not_of("0123456789") == absl::string_view::npos &&
         absl::SimpleAtoi(text, &index);
}

bool ParseRange(absl::string_view text, v1::IndexRange& range) {
  const size_t colon = text.find(':');
  const size_t dash = text.substr(0, colon).find('-');
  int32_t number = 0;
  if (!ParseIndex(text.substr(0, std::min(dash, colon)), number)) return false;
  range.set_first(number);
  if (dash == absl::string_view::npos) return colon == absl::string_view::npos;
  if (!ParseIndex(text.substr(0, colon).substr(dash + 1), number)) return false;
  range.set_last(number);
  if (colon != absl::string_view::npos) {
    if (!ParseIndex(text.substr(colon + 1), number)) return false;
    range.set_step(number);
  }
  return range.last() >= range.first() && StepOf(range) > 0;
}

}  // namespace

int64_t SizeOf(const v1::IndexRange& range) {
  return range.has_last() ? (int64_t{range.last()} - range.first()) / StepOf(range) + 1 : 1;
}

int64_t SizeOf(const v1::Array& array) {
  int64_t size = 0;
  for (const v1::IndexRange& range : array.indices()) size += SizeOf(range);
  return size;
}

std::vector<int32_t> IndicesOf(const v1::Array& array) {
  std::vector<int32_t> indices;
  indices.reserve(SizeOf(array));
  for (const v1::IndexRange& range : array.indices()) {
    for (int64_t i = 0, size = SizeOf(range); i < size; ++i) {
      indices.push_back(static_cast<int32_t>(range.first() + i * StepOf(range)));
    }
  }
  return indices;
}

bool CountsFromZero(const v1::Array& array) {
  int64_t next = 0;
  for (const v1::IndexRange& range : array.indices()) {
    if (range.first() != next || (SizeOf(range) > 1 && StepOf(range) != 1)) return false;
    next += SizeOf(range);
  }
  return true;
}

std::string FormatIndices(const v1::Array& array) {
  std::string text;
  for (const v1::IndexRange& range : array.indices()) {
    absl::StrAppend(&text, text.empty() ? "" : ",", range.first());
    if (!range.has_last()) continue;
    absl::StrAppend(&text, "-", range.last());
    if (range.has_step()) absl::StrAppend(&text, ":", range.step());
  }
  return text;
}

absl::StatusOr<v1::Array> ParseIndices(absl::string_view text) {
  v1::Array array;
  for (const absl::string_view part : absl::StrSplit(text, ',')) {
    if (!ParseRange(part, *array.add_indices())) {
      return absl::InvalidArgumentError(
          absl::StrCat(Quoted(part), " is not an index, or a rising range such as 1-9 or 1-9:2"));
    }
  }
  return array;
}

}  // namespace jobglot
