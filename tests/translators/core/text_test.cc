// Names, shell words, references and command lines.
#include <set>

#include "gmock/gmock.h"
#include "tests/support/testing.h"
#include "translators/core/names.h"
#include "translators/core/references.h"

namespace jobglot {
namespace {

TEST(Names, StayValidAndDistinct) {
  EXPECT_EQ(ToDnsLabel("train-2"), "train-2");
  std::set<std::string> labels;
  const std::string long_name(80, 'a');
  const std::vector<std::string> names = {"a_b", "a.b", "A-B",  "a-b",     "",
                                          "_",   "9",   "東京", long_name, long_name + "b"};
  for (const std::string& name : names) {
    const std::string label = ToDnsLabel(name, 20);
    EXPECT_TRUE(IsDnsLabel(label, 20)) << label;
    labels.insert(label);
  }
  EXPECT_EQ(labels.size(), names.size());
}

TEST(Names, FindsTheNearest) {
  const std::vector<absl::string_view> known = {"time_limit", "memory", "kubernetes", "env"};
  EXPECT_EQ(Nearest("timeLimit", known), "time_limit");
  EXPECT_EQ(Nearest("kuberentes", known), "kubernetes");
  EXPECT_EQ(Nearest("mem", known), "memory");
  EXPECT_EQ(Nearest("gpu", {"cpu", "gpus"}), "gpus");
  EXPECT_EQ(Nearest("volumes", known), "");
}

TEST(References, EscapeWhatKubernetesWouldChange) {
  EXPECT_EQ(EscapeReferences("mkdir run.$$"), "mkdir run.$$$$");
  EXPECT_EQ(EscapeReferences("$HOME $(date) $"), "$HOME $$(date) $");
  for (const absl::string_view text : {"$$$(a)", "$(", "$($$)", "$$$", "a$"}) {
    EXPECT_EQ(UnescapeReferences(EscapeReferences(text)), text);
  }
  const std::vector<TextPiece> pieces = SplitReferences("$(D) $$(D) $(open");
  ASSERT_EQ(pieces.size(), 2);
  EXPECT_TRUE(pieces[0].is_reference);
  EXPECT_EQ(pieces[0].text, "D");
  EXPECT_EQ(pieces[1].text, " $(D) $(open");
}

}  // namespace
}  // namespace jobglot
