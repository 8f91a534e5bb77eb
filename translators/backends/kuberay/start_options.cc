#include "translators/backends/kuberay/start_options.h"

#include <array>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "translators/core/quantity.h"
#include "translators/core/shape.h"

namespace jobglot::kuberay {
namespace {

using document::Node;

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
