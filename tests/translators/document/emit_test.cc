#include "translators/document/emit.h"

#include <random>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "tests/support/testing.h"
#include "yaml-cpp/yaml.h"

namespace jobglot::document {
namespace {

TEST(ToYaml, QuotesWhatSomeParserWouldType) {
  for (const std::string text :
       {"n",     "Y",  "off",  "null", "~", "007", "1e3", "1:30", "0x1F", "0b1",  "2024-01-01",
        "1_000", ".5", ".inf", "<<",   "=", "-",   "---", "",     "a: b", "a #b", "*a"}) {
    Node map;
    map.Add("k", text);
    EXPECT_EQ(ToYaml(map), "k: \"" + text + "\"\n");
  }
}

TEST(ToYaml, IsAsPlainAsAPersonWouldWrite) {
  const std::string text = R"(image: example.com/a:1
memory: 16Gi
command: [sh, -c, 'echo "a"']
env:
  - name: A
    from: {}
script: |
  one

  	two
)";
  EXPECT_EQ(ToYaml(testing::ParseOne(text)), text);
}

TEST(ToYaml, KeepsAwkwardTextForTwoParsers) {
  const std::vector<std::string> pieces = {
      " ", "\n", "\t", "\r", "a", "1", ":",      "#",      "-",      "---",  "'",    "\"",  "\\",
      "[", ",",  "|",  "$(", "é", "😀", "\u0085", "\u2028", "\uFEFF", "\x1b", "\x7f", "yes", "Gi"};
  std::mt19937 random(1);
  for (int round = 0; round < 3000; ++round) {
    std::string text;
    for (auto count = random() % 6; count > 0; --count) text += pieces[random() % pieces.size()];
    Node map;
    map.Add("value", text);
    map.At("list").Append(Node::String(text));
    map.At("nested").Append(Node::Map()).Add(text + std::string(round == 0 ? 2000 : 0, 'k'), text);
    const std::string yaml = ToYaml(map);
    ASSERT_TRUE(testing::ParseOne(yaml) == map) << yaml;
    ASSERT_TRUE(testing::ParseOne(ToJson(map)) == map) << ToJson(map);
    const YAML::Node second = YAML::Load(yaml);
    ASSERT_EQ(second["value"].Scalar(), text) << yaml;
    ASSERT_EQ(second["list"][0].Scalar(), text) << yaml;
  }
}

TEST(ToYaml, WritesNumbersThatYaml11Reads) {
  Node list;
  list.Append(Node::Float(1e21));
  list.Append(Node::Float(0.1));
  list.Append(Node::Plain("0750"));
  EXPECT_EQ(ToYaml(list), "[1.0e+21, 0.1, 488]\n");
}

}  // namespace
}  // namespace jobglot::document
