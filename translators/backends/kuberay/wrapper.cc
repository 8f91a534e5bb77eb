#include "translators/backends/kuberay/wrapper.h"

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "translators/backends/kuberay/embedded.h"
#include "translators/core/shell_words.h"

namespace jobglot::kuberay {
namespace {

constexpr absl::string_view kHeadTitle =
    "# Starts Ray's head, and runs the arguments as its job.\n";
constexpr absl::string_view kWorkerTitle = "# Joins the Ray cluster of the job's first host.\n";

std::string FixedPart(bool head) {
  if (!head) return absl::StrCat("\n", embedded::kNodeSh, embedded::kWorkerSh);
  return absl::StrCat("\nsubmit=", ShellQuote(embedded::kSubmitPy), "\n", embedded::kNodeSh,
                      embedded::kHeadSh);
}

}  // namespace

std::string WrapperFor(const RayNode& node) {
  std::string text = absl::StrCat(node.head ? kHeadTitle : kWorkerTitle,
                                  "readonly prepare=", ShellQuote(node.prepare),
                                  " options=", ShellQuote(node.options));
  if (node.head) {
    absl::StrAppend(&text, " \\\n  workers=", node.workers, " request=", ShellQuote(node.request));
  }
  return text + FixedPart(node.head);
}

std::optional<RayNode> ParseWrapper(absl::string_view wrapper) {
  absl::string_view settings = wrapper;
  RayNode node{.head = absl::ConsumePrefix(&settings, kHeadTitle)};
  if (!node.head && !absl::ConsumePrefix(&settings, kWorkerTitle)) return std::nullopt;
  if (!absl::ConsumeSuffix(&settings, FixedPart(node.head))) return std::nullopt;
  const auto words = SplitLiteralWords(settings);
  if (!words || words->size() != (node.head ? 5U : 3U)) return std::nullopt;
  const auto value = [&](size_t i) { return (*words)[i].substr((*words)[i].find('=') + 1); };
  node.prepare = value(1);
  node.options = value(2);
  if (node.head) {
    if (!absl::SimpleAtoi(value(3), &node.workers)) return std::nullopt;
    node.request = value(4);
  }
  if (WrapperFor(node) != wrapper) return std::nullopt;
  return node;
}

}  // namespace jobglot::kuberay
