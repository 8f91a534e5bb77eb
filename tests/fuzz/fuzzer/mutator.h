// Changes an input so that it mostly stays well-formed, which changing bytes seldom does.
#ifndef JOBGLOT_TESTS_FUZZ_FUZZER_MUTATOR_H_
#define JOBGLOT_TESTS_FUZZ_FUZZER_MUTATOR_H_

#include <map>
#include <random>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "translators/document/node.h"

namespace jobglot::fuzz {

class Mutator {
 public:
  // `words` are tried as keys, options and values.
  explicit Mutator(std::vector<std::string> words);

  // Keeps the parts of a seed, to graft them on other inputs.
  void Learn(absl::string_view seed);

  std::string Mutate(const std::string& input, unsigned seed);

 private:
  void LearnTree(const document::Node& node, const std::string& place);

  std::string MutateText(const std::string& text);
  std::string MutateLines(const std::string& text);
  std::string MutateWord(std::string text);
  void MutateTree(document::Node& root);
  void Graft(document::Node& parent, const std::string& place);

  size_t Below(size_t bound) { return random_() % bound; }
  template <typename Items>
  auto& OneOf(Items& items) {
    return items[Below(items.size())];
  }

  std::minstd_rand random_;
  std::vector<std::string> words_;
  std::vector<std::string> texts_;
  std::vector<std::string> numbers_;
  // By their first word, so that rare ones are chosen as often as common ones.
  std::map<std::string, std::vector<std::string>> lines_;
  // By the key of their parent, and then by their own.
  std::map<std::string, std::map<std::string, std::vector<document::Node>>> parts_;
};

}  // namespace jobglot::fuzz

#endif  // JOBGLOT_TESTS_FUZZ_FUZZER_MUTATOR_H_
