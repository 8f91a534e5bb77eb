#include "translators/backends/kuberay/wrapper.h"

#include <array>
#include <map>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "absl/types/span.h"
#include "translators/backends/kuberay/embedded.h"
#include "translators/core/quantity.h"
#include "translators/core/shape.h"
#include "translators/shell/blocks.h"
#include "translators/shell/quoting.h"

namespace jobglot::kuberay {
namespace {

using document::Node;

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

// The wrapper chooses these, and every port.
constexpr auto kWrapperOptions = std::to_array<absl::string_view>(
    {"address", "block", "dashboard-host", "head", "include-dashboard", "node-ip-address",
     "temp-dir", "worker-port-list"});
// These take true or false as a value; others that are given one are flags.
constexpr auto kValuedBooleans =
    std::to_array<absl::string_view>({"include-log-monitor", "log-color"});

Node ImpliedParams(const v1::TaskGroup& group) {
  const v1::Container& container = group.containers(0);
  const Amounts amounts = AmountsOf(container, ShapeOf(group));
  const absl::StatusOr<Quantity> limit = ParseMillis(container.limits().cpu());
  Node params = Node::Map();
  if (const int64_t millis = limit.ok() ? limit->value : amounts.millicores.value_or(0);
      millis > 0) {
    params.Add("num-cpus", absl::StrCat(DivideUp(millis, kMilli)));
  }
  // Zero too, or Ray would count the GPUs that other jobs have on the machine.
  params.Add("num-gpus", absl::StrCat(DivideUp(amounts.milligpus.value_or(0), kMilli)));
  if (amounts.memory_cap_bytes.value_or(0) > 0) {
    params.Add("memory", absl::StrCat(*amounts.memory_cap_bytes));
  }
  return params;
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
                  shell::Quote("\n" + shell::MarkedOnce<embedded::kReaperPy>("reaper.py")), "\n",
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

std::string StartOptions(const v1::TaskGroup& group, Node params, const std::string& field,
                         Report& report) {
  const Node implied = ImpliedParams(group);
  for (const Node& entry : implied.children()) {
    if (params.Find(entry.key()) == nullptr) params.Add(entry.key(), entry);
  }
  std::vector<std::string> options;
  for (const Node& entry : params.children()) {
    const std::string& name = entry.key();
    const std::string value = entry.CanonicalText();
    const std::string lower = absl::AsciiStrToLower(value);
    if (absl::c_linear_search(kWrapperOptions, name) || name == "port" ||
        absl::EndsWith(name, "-port")) {
      report.Add(Code::kConverted, JoinPath(field, name),
                 "the job chooses its own addresses, ports and folders, since others may share the "
                 "machine");
    } else if ((lower != "true" && lower != "false") ||
               absl::c_linear_search(kValuedBooleans, name)) {
      options.push_back(absl::StrCat("--", name, "=", value));
    } else if (lower == "true") {
      options.push_back(absl::StrCat("--", name));
    }
  }
  absl::c_sort(options);
  return absl::StrJoin(options, " ");
}

Node StartParams(const v1::TaskGroup& group, absl::string_view options) {
  const Node implied = ImpliedParams(group);
  const std::string text = absl::StrCat(" ", options);
  Node params = Node::Map();
  for (const absl::string_view option : absl::StrSplit(text, " --", absl::SkipEmpty())) {
    const size_t equals = option.find('=');
    const absl::string_view name = option.substr(0, equals);
    const absl::string_view value =
        equals == absl::string_view::npos ? "true" : option.substr(equals + 1);
    if (implied.TextAt(name) != value) params.Set(name, Node::String(value));
  }
  return params;
}

}  // namespace jobglot::kuberay
