#include "translators/backends/kuberay/submitter.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "translators/backends/kuberay/model.h"
#include "translators/core/job_lists.h"
#include "translators/core/references.h"
#include "translators/document/edit.h"
#include "translators/kube/pod/fields.h"
#include "translators/kube/pod/native.h"
#include "translators/shell/quoting.h"

namespace jobglot::kuberay {
namespace {

using document::Node;

constexpr absl::string_view kEntrypointVariable = "JOBGLOT_ENTRYPOINT";
// It needs no dollar sign, so it means the same after one shell as after two.
constexpr absl::string_view kRunVariable =
    R"sh(python -c "import os; os.execl('/bin/sh', 'sh', '-c', os.environ.pop('JOBGLOT_ENTRYPOINT'))")sh";

bool SurvivesSecondShell(const std::string& word) {
  if (word.empty() || absl::StrContains(word, ' ')) {
    return word.find_first_of("$`\\") == std::string::npos;
  }
  const auto again = shell::SplitLiteralWords("x " + word);
  return again && again->size() == 2 && again->back() == word;
}

bool HasNativePartOfVariable(const v1::Container& head) {
  return absl::c_any_of(
      pod::NativeAt(head.native_configs(), {"env"}).children(),
      [](const Node& item) { return item.TextAt("name") == kEntrypointVariable; });
}

}  // namespace

bool SurvivesSubmitter(absl::string_view entrypoint) {
  const auto words = shell::SplitLiteralWords(absl::StripAsciiWhitespace(entrypoint));
  return words && !words->empty() && words->front().find_first_of("-+") != 0 &&
         absl::c_all_of(*words, SurvivesSecondShell) &&
         (absl::StrContains(words->front(), ' ') || shell::SplitLiteralWords(words->front()));
}

bool SurvivesQuoting(absl::string_view text) {
  return text.find_first_of("$`") == absl::string_view::npos;
}

std::string PassInVariable(absl::string_view text, v1::Container& head) {
  AppendVariable(head, kEntrypointVariable)
      .set_value(head.expand_references() ? EscapeReferences(text) : std::string(text));
  return std::string(kRunVariable);
}

std::optional<std::string> TakeFromVariable(absl::string_view entrypoint, v1::Container& head) {
  if (entrypoint != kRunVariable || head.env().empty() || HasNativePartOfVariable(head))
    return std::nullopt;
  const v1::EnvVar& last = *head.env().rbegin();
  std::string text = UnescapeReferences(last.value());
  if (last.name() != kEntrypointVariable || text.empty() ||
      EscapeReferences(text) != last.value()) {
    return std::nullopt;
  }
  head.mutable_env()->RemoveLast();
  head.set_expand_references(absl::c_any_of(
      head.env(), [](const v1::EnvVar& each) { return HasReferenceSyntax(each.value()); }));
  return text;
}

Node SubmitterFor(const Node& head, bool gpus, bool always) {
  const Node& pod = Below(head, {"spec"});
  if (Below(pod, {"containers"}).empty()) return {};
  const Node& ray = Below(pod, {"containers"}).children().front();
  Node spec = Node::Map();
  CopyKeys(pod,
           {"imagePullSecrets", "nodeSelector", "priorityClassName", "securityContext",
            "serviceAccountName", "tolerations"},
           spec);
  if (const Node& nodes = Below(pod, {"affinity", "nodeAffinity"}); !nodes.empty()) {
    spec.At("affinity").Add("nodeAffinity", nodes);
  }
  Node container = Node::Map();
  CopyKeys(ray, {"imagePullPolicy", "securityContext"}, container);
  if (spec.empty() && container.empty() && !always) return {};
  if (gpus && (spec.Find("nodeSelector") != nullptr || spec.Find("affinity") != nullptr)) {
    spec.At("tolerations").Append(pod::MapOf({{"key", "nvidia.com/gpu"}, {"operator", "Exists"}}));
  }
  // The rest is what the operator would write.
  container.Add("name", "ray-job-submitter");
  CopyKeys(ray, {"image"}, container);
  container.Add("resources", ParseMapping("{requests: {cpu: 500m, memory: 200Mi}, "
                                          "limits: {cpu: '1', memory: 1Gi}}"));
  spec.At("containers").Append(std::move(container));
  spec.Add("restartPolicy", "Never");
  return pod::MapOf("spec", std::move(spec));
}

}  // namespace jobglot::kuberay
