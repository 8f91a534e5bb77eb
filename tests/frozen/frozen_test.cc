// Reads what earlier releases wrote. A case is cases/FORMAT/NAME/, with output.EXT and, in
// job.yaml, the job that it must be read as. These files are never regenerated: users still have
// their like.
#include <algorithm>
#include <array>
#include <filesystem>
#include <regex>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "gmock/gmock.h"
#include "tests/support/testing.h"
#include "translators/engine/engine.h"
#include "translators/kube/pod/leave_kubernetes.h"
#include "translators/shell/blocks.h"

namespace jobglot::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;

constexpr const char* kCases = "tests/frozen/cases";

// No reader takes these off, so the job holds their text, whatever that is.
constexpr auto kBlocksThatStay =
    std::to_array<absl::string_view>({"download", "peer_host", "upload"});

// A block as it stands in a file, where YAML, JSON or a shell's quotes may be around it.
struct StoredBlock {
  std::string name;
  // How the file spells the way from the end of one of its lines to the start of the next.
  std::string line_break;
  // Of the begin mark, of the first line after that, and of the first byte after the hash.
  size_t start;
  size_t text;
  size_t end;

  // Lines without quotes or dollar signs, as the file would spell them.
  std::string Spelled(absl::string_view lines) const {
    return absl::StrReplaceAll(lines, {{"\n", line_break}});
  }
};

std::vector<StoredBlock> StoredBlocksOf(const std::string& file) {
  // In a plan for the Ray driver, lines are the items of a JSON list.
  const std::regex begin(R"(# jobglot: begin ([\w.]+)((\n|\\n) *|\\?",(\n|\\n) *\\?"))");
  std::vector<StoredBlock> blocks;
  for (std::sregex_iterator match(file.begin(), file.end(), begin), none; match != none; ++match) {
    const std::string end_mark = absl::StrCat("# jobglot: end ", match->str(1), " ");
    const size_t start = match->position();
    blocks.push_back({match->str(1), match->str(2), start, start + match->length(),
                      file.find(end_mark, start) + end_mark.size() + 8});
  }
  return blocks;
}

// The stored outputs that hold `text`.
std::vector<fs::path> OutputsWith(absl::string_view text, const fs::path& folder = kCases) {
  std::vector<fs::path> outputs;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.path().stem() == "output" && absl::StrContains(ReadFile(entry), text)) {
      outputs.push_back(entry);
    }
  }
  absl::c_sort(outputs);
  return outputs;
}

// Not those with a start block, which must come first and holds part of the job.
std::vector<fs::path> OutputsWithFreeBlocks() {
  std::vector<fs::path> outputs = OutputsWith("# jobglot: begin ");
  std::erase_if(outputs, [](const fs::path& each) {
    return absl::StrContains(ReadFile(each), "# jobglot: begin start");
  });
  return outputs;
}

// An earlier release kept in native_configs some settings that have fields now.
v1::Job StoredJob(const fs::path& file) {
  v1::Job job = JobOf(ReadFile(file));
  pod::MoveNativesToFields(job);
  return job;
}

class Frozen : public ::testing::TestWithParam<fs::path> {
 protected:
  struct Reading {
    std::string job;
    int warnings_of_edits = 0;
  };

  Reading Read(const std::string& file) const {
    v1::DetranslateRequest request;
    request.mutable_source()->set_format(folder_.parent_path().filename());
    request.mutable_source()->set_content(file);
    v1::DetranslateResponse response;
    EXPECT_EQ(engine_.Detranslate(request, response), absl::OkStatus()) << file;
    Reading reading;
    for (const v1::Job& job : response.jobs()) reading.job += YamlOf(job);
    for (const v1::Diagnostic& each : response.diagnostics()) {
      if (each.code() == "GENERATED_TEXT_EDITED") ++reading.warnings_of_edits;
    }
    return reading;
  }

  // `file` differs from the stored one in or beside this block.
  void ExpectSameJob(const std::string& file, const StoredBlock& block) const {
    const Reading reading = Read(file);
    EXPECT_EQ(reading.warnings_of_edits, 0) << block.name;
    if (!absl::c_linear_search(kBlocksThatStay, block.name)) {
      EXPECT_EQ(reading.job, job_) << block.name;
    }
  }

  const Engine engine_;
  const fs::path folder_ = GetParam().parent_path();
  const std::string output_ = ReadFile(GetParam());
  const std::string job_ = YamlOf(StoredJob(folder_ / "job.yaml"));
};

TEST_P(Frozen, IsReadAsItsJob) {
  const Reading reading = Read(output_);
  EXPECT_EQ(reading.job, job_);
  EXPECT_EQ(reading.warnings_of_edits, 0);
}

class FrozenBlocks : public Frozen {
 protected:
  void SetUp() override { ASSERT_FALSE(blocks_.empty()); }

  const std::vector<StoredBlock> blocks_ = StoredBlocksOf(output_);
};

TEST_P(FrozenBlocks, MayHoldAnotherReleasesText) {
  for (const StoredBlock& block : blocks_) {
    // A job is given the variables that its text names, so the new text must name them too.
    const std::string text = output_.substr(block.start, block.end - block.start);
    const std::regex variable("JOBGLOT_\\w+");
    const std::vector<std::string> names(
        std::sregex_token_iterator(text.begin(), text.end(), variable), {});
    std::string other =
        shell::MarkBlock(block.name, absl::StrCat("names=", absl::StrJoin(names, ","), "\n"));
    other.pop_back();
    ExpectSameJob(
        std::string(output_).replace(block.start, block.end - block.start, block.Spelled(other)),
        block);
  }
}

TEST_P(FrozenBlocks, MayHaveOneMoreHelperBeforeThem) {
  const std::string helper = shell::MarkBlock("newer", "release=2\n");
  for (const StoredBlock& block : blocks_) {
    ExpectSameJob(std::string(output_).insert(block.start, block.Spelled(helper)), block);
  }
}

TEST_P(FrozenBlocks, MayBeGivenComments) {
  for (const StoredBlock& block : blocks_) {
    std::string file = output_;
    file.insert(block.end, block.Spelled("\n\n# container for the data"));
    file.insert(block.text, block.Spelled("# init\n\n"));
    file.insert(block.start, block.Spelled("# group\n\n"));
    ExpectSameJob(file, block);
  }
}

TEST_P(FrozenBlocks, KeepAnEditAndWarnOfIt) {
  for (const StoredBlock& block : blocks_) {
    const Reading reading =
        Read(std::string(output_).insert(block.text, block.Spelled("mine=1\n")));
    EXPECT_EQ(reading.warnings_of_edits, 1) << block.name;
    EXPECT_THAT(reading.job, HasSubstr("mine=1")) << block.name;
  }
}

TEST_P(FrozenBlocks, WarnOfALostMark) {
  for (const StoredBlock& block : blocks_) {
    if (absl::c_linear_search(kBlocksThatStay, block.name)) continue;
    const Reading reading = Read(std::string(output_).erase(block.start, block.text - block.start));
    EXPECT_EQ(reading.warnings_of_edits, 1) << block.name;
  }
}

using FrozenLaunchScript = Frozen;

TEST_P(FrozenLaunchScript, LosesNoCommentInSilence) {
  int warned = 0;
  for (const absl::string_view line : absl::StrSplit(output_, '\n')) {
    const size_t hash = std::min(line.find("#: "), line.find("# jobglot: notes"));
    if (hash == absl::string_view::npos) continue;
    const size_t place = line.data() - output_.data() + hash;
    EXPECT_EQ(Read(std::string(output_).erase(place, line.size() - hash)).warnings_of_edits, 1)
        << line;
    ++warned;
  }
  EXPECT_GE(warned, 2);
}

TEST_P(FrozenLaunchScript, MayHaveARemarkAfterEachNote) {
  const std::string file =
      std::regex_replace(output_, std::regex("#: .*"), "$& # it's mine\n\t# so");
  ASSERT_NE(file, output_);
  EXPECT_EQ(Read(file).job, job_);
}

std::string NameOfCase(const ::testing::TestParamInfo<fs::path>& each) {
  std::string name = each.param.parent_path().lexically_relative(kCases);
  absl::c_replace_if(
      name, [](char c) { return !absl::ascii_isalnum(c); }, '_');
  return name;
}

INSTANTIATE_TEST_SUITE_P(Cases, Frozen, ::testing::ValuesIn(OutputsWith("")), NameOfCase);
INSTANTIATE_TEST_SUITE_P(Cases, FrozenBlocks, ::testing::ValuesIn(OutputsWithFreeBlocks()),
                         NameOfCase);
INSTANTIATE_TEST_SUITE_P(Cases, FrozenLaunchScript,
                         ::testing::ValuesIn(OutputsWith("# jobglot: notes ",
                                                         fs::path(kCases) / "slurm")),
                         NameOfCase);

}  // namespace
}  // namespace jobglot::testing
