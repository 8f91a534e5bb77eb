// A list whose items never move. Of the standard containers it takes the least code.
#ifndef JOBGLOT_RUNTIME_BASE_LIST_H_
#define JOBGLOT_RUNTIME_BASE_LIST_H_

#include <forward_list>
#include <iterator>

namespace jobglot::run {

template <typename T>
using List = std::forward_list<T>;

// Adds an item at the end, and returns it.
template <typename T>
T& AddLast(List<T>& list) {
  auto last = list.before_begin();
  while (std::next(last) != list.end()) ++last;
  return *list.emplace_after(last);
}

}  // namespace jobglot::run

#endif  // JOBGLOT_RUNTIME_BASE_LIST_H_
