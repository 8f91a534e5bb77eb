// Finds the rows of a small table that have a given word, without a search.
#ifndef JOBGLOT_TRANSLATORS_CORE_ROW_INDEX_H_
#define JOBGLOT_TRANSLATORS_CORE_ROW_INDEX_H_

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "absl/strings/string_view.h"
#include "translators/core/word_filter.h"

namespace jobglot {

template <typename Row, size_t kRows>
requires(kRows <= 64) class RowIndex {
 public:
  // Each row has its word, which is not empty, in this member.
  consteval RowIndex(const std::array<Row, kRows>& table, absl::string_view Row::*word)
      : table_(table.data()), word_(word) {
    for (size_t i = 0; i < kRows; ++i) rows_[WordBucket(table[i].*word)] |= uint64_t{1} << i;
  }

  // Calls visit(row) for each, in the table's order.
  template <typename Visit>
  void ForEach(absl::string_view word, const Visit& visit) const {
    for (uint64_t rest = word.empty() ? 0 : rows_[WordBucket(word)]; rest != 0; rest &= rest - 1) {
      if (const Row& row = table_[std::countr_zero(rest)]; row.*word_ == word) visit(row);
    }
  }

 private:
  const Row* table_;
  absl::string_view Row::*word_;
  // For each bucket, a bit for each row whose word is in it.
  std::array<uint64_t, kWordBuckets> rows_{};
};

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_CORE_ROW_INDEX_H_
