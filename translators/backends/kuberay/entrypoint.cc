#include "translators/backends/kuberay/entrypoint.h"

#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "translators/backends/kuberay/cluster.h"
#include "translators/backends/kuberay/model.h"
#include "translators/core/job_fields.h"
#include "translators/core/job_lists.h"
#include "translators/core/references.h"
#include "translators/document/edit.h"
#include "translators/document/parse.h"
#include "translators/document/struct.h"
#include "translators/kube/pod/fields.h"
#include "translators/kube/pod/native.h"
#include "translators/ray_job/entrypoint.h"
#include "translators/ray_job/work.h"
#include "translators/shell/quoting.h"

namespace jobglot::kuberay {
namespace {

using document::Cursor;
using document::Node;

// The entrypoint as a command or a script that is written as the same text again.
v1::Container ProgramOf(const std::string& entrypoint, const Limits& limits) {
  v1::Job work = WorkOf(entrypoint, Node(), limits);
  v1::Job again;
  again.set_written_for(std::string(ray_job::kRay));
  v1::Container& program = *again.add_groups()->add_containers();
  if (work.groups_size() == 1 && work.groups(0).containers_size() == 1) {
    MoveProgram(*work.mutable_groups(0)->mutable_containers(0), program);
    Report ignored(/*capacity=*/0);
    const std::string written = ray_job::WriteWork(again, PodSite(), nullptr, ignored).entrypoint;
    if (HasEntrypoint(program) &&
        ray_job::WithoutPrelude(written) == ray_job::EntrypointOf(program))
      return program;
  }
  program.Clear();
  program.set_script(entrypoint);
  return program;
}

void NoteBareEntrypoint(const Cursor& spec, absl::string_view text, v1::Job& job) {
  if (SurvivesSubmitter(text) || spec.node().TextAt("submissionMode") == "HTTPMode") return;
  job.add_spellings(std::string(kBareEntrypoint));
  text = absl::StripAsciiWhitespace(text);
  if (shell::SplitLiteralWords(text) || text.find_first_of(";&|<>$`\n") == absl::string_view::npos)
    return;
  spec.At("entrypoint")
      .Add(Code::kSuspiciousValue,
           "KubeRay's submitter expands this text, and itself runs what follows a ; && | or line "
           "break; on other managers all of it runs on the Ray head",
           "put the commands in a script, or set submissionMode to HTTPMode");
}

// Only if the container has no variables of its own, so that the two kinds stay apart.
void MoveEnvVarsToHead(Node& runtime_env, const Cursor& source, ParsedJob& parsed) {
  v1::Container& head = *parsed.job.mutable_groups(0)->mutable_containers(0);
  const Node& env_vars = Below(runtime_env, {"env_vars"});
  const auto is_plain = [](const Node& entry) {
    return entry.is_string() && SurvivesQuoting(entry.text()) && !entry.key().empty() &&
           entry.key().find('=') == std::string::npos;
  };
  if (!head.env().empty() || !env_vars.is_map() || env_vars.empty() ||
      !absl::c_all_of(env_vars.children(), is_plain)) {
    return;
  }
  for (const Node& entry : env_vars.children())
    AppendVariable(head, entry.key()).set_value(entry.text());
  parsed.origins.Record(ContainerId{}.Field("env"), source.place());
  parsed.job.add_spellings(std::string(kEnvVarsSpelling));
  runtime_env.Erase("env_vars");
}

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

v1::Job WorkOf(const std::string& entrypoint, Node env_vars, const Limits& limits) {
  Node request = pod::MapOf("entrypoint", entrypoint);
  request.At("runtime_env").Add("env_vars", std::move(env_vars));
  Report report(/*capacity=*/0);
  ParsedJob parsed;
  const Cursor root(request, "", report, &parsed.origins);
  const Cursor absent = root.At("absent");
  ray_job::ReadWork({root.At("entrypoint"), root.At("runtime_env"), absent, absent, absent, absent},
                    PodSite(), limits, parsed);
  return report.has_errors() ? v1::Job() : std::move(parsed.job);
}

void ReadEntrypoint(const Cursor& spec, const Limits& limits, ParsedJob& parsed) {
  v1::Container& head = *parsed.job.mutable_groups(0)->mutable_containers(0);
  std::string text = pod::TakeText(spec, "entrypoint");
  for (const absl::string_view field : {"command", "script"}) {
    parsed.origins.Record(ContainerId{}.Field(field), spec.At("entrypoint").place());
  }
  if (text.empty()) return;
  if (std::optional<std::string> passed = TakeFromVariable(text, head)) {
    text = *std::move(passed);
  } else {
    NoteBareEntrypoint(spec, text, parsed.job);
  }
  ray_job::ReportEditedPrelude(text, spec.At("entrypoint").place(), spec.report());
  v1::Container program = ProgramOf(text, limits);
  MoveProgram(program, head);
  if (head.expand_references()) EscapeWords(head);
}

void ReadRuntimeEnv(const Cursor& spec, const Limits& limits, bool take_variables,
                    ParsedJob& parsed) {
  const Cursor source = spec.At("runtimeEnvYAML");
  if (!source) return;
  Report inner(Report::kDefaultCapacity, &source.report());
  auto documents = document::Parse(source.node().text(), limits, inner);
  for (v1::Diagnostic& diagnostic : inner.Release()) {
    diagnostic.set_path(source.path());
    diagnostic.set_line(source.place().line +
                        (source.node().literal_block() ? diagnostic.line() : 0));
    source.report().Adopt(std::move(diagnostic));
  }
  if (!documents.ok()) return;
  source.Take("native_configs.ray.runtime_env");
  if (documents->empty()) return;
  Node& runtime_env = documents->front();
  if (documents->size() > 1 || !runtime_env.is_map()) {
    source.Add(Code::kWrongType, "runtimeEnvYAML must hold one YAML mapping",
               R"(write lines such as "pip: [numpy]" below "runtimeEnvYAML: |")");
    return;
  }
  if (take_variables) MoveEnvVarsToHead(runtime_env, source, parsed);
  if (runtime_env.empty()) return;
  (*parsed.job.mutable_native_configs())[std::string(ray_job::kRay)] = document::ToStruct(
      pod::MapOf("runtime_env", std::move(runtime_env)), source.path(), source.report());
}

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
