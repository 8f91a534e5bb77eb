#include "translators/backends/kuberay/wrapper.h"

#include <map>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "absl/types/span.h"
#include "translators/backends/kuberay/embedded.h"
#include "translators/shell/blocks.h"
#include "translators/shell/quoting.h"

namespace jobglot::kuberay {
namespace {

constexpr absl::string_view kHeadTitle =
    "# Starts Ray's head, and runs the arguments as its job.\n";
constexpr absl::string_view kWorkerTitle = "# Joins the Ray cluster of the job's first host.\n";
constexpr absl::string_view kHeadBlock = "ray_head";
constexpr absl::string_view kWorkerBlock = "ray_worker";

// The NAME=VALUE words of "readonly ...", without the helpers that travel in such a variable.
std::optional<std::map<std::string, std::string>> ParseSettings(absl::string_view code) {
  const auto words = shell::SplitLiteralWords(absl::StripSuffix(code, "\n"));
  if (!words || words->empty() || words->front() != "readonly") return std::nullopt;
  std::map<std::string, std::string> settings;
  for (const std::string& word : absl::MakeSpan(*words).subspan(1)) {
    const std::pair<std::string, std::string> entry = absl::StrSplit(word, absl::MaxSplits('=', 1));
    if (shell::IsOnlyBlocks(entry.second)) continue;
    if (!settings.insert(entry).second) return std::nullopt;
  }
  return settings;
}

}  // namespace

std::string WrapperFor(const RayNode& node) {
  std::string text = absl::StrCat(node.head ? kHeadTitle : kWorkerTitle,
                                  "readonly prepare=", shell::Quote(node.prepare),
                                  " options=", shell::Quote(node.options));
  if (node.head) {
    absl::StrAppend(&text, " \\\n  workers=", node.workers, " time_limit=", node.time_limit,
                    " request=", shell::Quote(node.request), " \\\n  submit=",
                    shell::Quote("\n" + shell::MarkedOnce<embedded::kSubmitPy>("submit.py")));
  }
  absl::StrAppend(&text, " \\\n  reaper=",
                  ShellQuote("\n" + shell::MarkedOnce<embedded::kReaperPy>("reaper.py")), "\n",
                  shell::MarkedOnce<embedded::kNodeSh>("ray_node"),
                  node.head ? shell::MarkedOnce<embedded::kHeadSh>(kHeadBlock)
                            : shell::MarkedOnce<embedded::kWorkerSh>(kWorkerBlock));
  return text;
}

bool LooksLikeWrapper(absl::string_view wrapper) {
  return shell::HasMark(wrapper, kHeadBlock) || shell::HasMark(wrapper, kWorkerBlock);
}

std::optional<RayNode> ParseWrapper(absl::string_view wrapper) {
  if (!LooksLikeWrapper(wrapper)) return std::nullopt;
  const std::optional<std::string> code = shell::CodeOutsideBlocks(wrapper);
  auto settings = code ? ParseSettings(*code) : std::nullopt;
  if (!settings) return std::nullopt;
  RayNode node{.head = shell::HasMark(wrapper, kHeadBlock)};
  // Earlier releases wrote no time limit.
  if (const auto limit = settings->extract("time_limit");
      limit && !absl::SimpleAtoi(limit.mapped(), &node.time_limit)) {
    return std::nullopt;
  }
  const size_t stated = settings->size();
  node.prepare = (*settings)["prepare"];
  node.options = (*settings)["options"];
  if (node.head) {
    if (!absl::SimpleAtoi((*settings)["workers"], &node.workers)) return std::nullopt;
    node.request = (*settings)["request"];
  }
  // Looking up a missing setting has added it.
  if (stated != (node.head ? 4U : 2U) || settings->size() != stated) return std::nullopt;
  return node;
}

}  // namespace jobglot::kuberay
