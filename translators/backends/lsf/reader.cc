#include "translators/backends/lsf/reader.h"

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "translators/backends/lsf/options.h"
#include "translators/backends/lsf/requirements.h"
#include "translators/batch/dialect.h"
#include "translators/batch/header/amounts.h"
#include "translators/batch/header/directives.h"
#include "translators/batch/header/option_table.h"
#include "translators/core/codes.h"
#include "translators/core/job_fields.h"

namespace jobglot::batch::lsf {
namespace {

// "done(12)", "ended('name')", "done(12[*])" or a bare "12".
std::optional<v1::Dependency> ParseCondition(absl::string_view text) {
  v1::Dependency dependency;
  dependency.set_condition(v1::DEPENDENCY_CONDITION_SUCCEEDED);
  if (absl::ConsumeSuffix(&text, ")")) {
    const absl::string_view name = absl::StripAsciiWhitespace(text.substr(0, text.find('(')));
    const auto* known =
        absl::c_find_if(kConditions, [&](const ConditionName& each) { return each.name == name; });
    if (known == kConditions.end()) return std::nullopt;
    dependency.set_condition(known->condition);
    text = absl::StripAsciiWhitespace(text.substr(text.find('(') + 1));
  }
  if (text.size() > 2 && (text.front() == '"' || text.front() == '\'') &&
      text.back() == text.front())
    text = text.substr(1, text.size() - 2);
  if (dependency.condition() == v1::DEPENDENCY_CONDITION_SUCCEEDED &&
      absl::ConsumeSuffix(&text, "[*]"))
    dependency.set_condition(v1::DEPENDENCY_CONDITION_ELEMENT_SUCCEEDED);
  if (text.empty() || text.find_first_of("()|!,\"' ") != absl::string_view::npos)
    return std::nullopt;
  dependency.set_job(std::string(text));
  return dependency;
}

void ReadDependencies(const Reading& from) {
  std::vector<v1::Dependency> dependencies;
  for (const absl::string_view text : absl::StrSplit(from.Peek("w"), "&&")) {
    std::optional<v1::Dependency> dependency = ParseCondition(absl::StripAsciiWhitespace(text));
    if (!dependency) return;
    dependencies.push_back(*std::move(dependency));
  }
  from.Take("w", "dependencies");
  for (v1::Dependency& dependency : dependencies)
    *from.job.add_dependencies() = std::move(dependency);
}

void ReadNameAndQueue(const Reading& from) {
  if (std::optional<v1::Array> array = ArrayInName(from.Peek("J"))) {
    from.SetArray("J", *std::move(array));
    from.Leave("J", std::string(from.Peek("J").substr(0, from.Peek("J").find('['))));
  }
  if (from.Has("q"))
    from.Leave("q", absl::StrJoin(absl::StrSplit(from.Peek("q"), ' ', absl::SkipEmpty()), ","));
}

// -o and -e append to a file, and -oo and -eo replace it.
void ReadLogs(const Reading& from) {
  const char* output = from.Has("oo") ? "oo" : "o";
  const char* error = from.Has("eo") ? "eo" : "e";
  const bool has_output = from.Has(output);
  const bool appends = has_output ? !from.Has("oo") : !from.Has("eo");
  if (has_output && from.Has(error) && from.Has("oo") != from.Has("eo"))
    from.Spell("error-differs");
  ReadLogNames(from, output, error, kLogSigns);
  if (from.job.has_logs()) from.job.mutable_logs()->set_append(appends);
}

// Such a line is a directive to volclava, and a comment to IBM's LSF.
void WarnOfSpacedDirective(const Reading& from) {
  const std::string& script = from.container().script();
  const size_t found = script.find("\n# BSUB -");
  if (found == std::string::npos) return;
  const int line =
      2 + static_cast<int>(absl::c_count(absl::string_view(script).substr(0, found), '\n'));
  from.report.AddAt(
      Code::kDirectiveIgnored, from.origins.Find(ContainerId().Field("script"), line),
      "volclava reads a line with a blank before BSUB, but here it is taken for a comment",
      "write #BSUB for a directive, or ##BSUB for a comment");
}

}  // namespace

void ReadOptions(const Reading& from) {
  ReadNameAndQueue(from);
  ReadResources(from);
  if (ParseClock(from.Peek("W"), 60) > 0)
    from.job.mutable_time_limit()->set_seconds(*ParseClock(from.Take("W", "time_limit"), 60));
  if (from.directives.Remove("rn")) from.Spell("rn");
  from.job.mutable_retries()->set_count_lost_nodes(!from.directives.Remove("r"));
  ReadDependencies(from);
  ReadLogs(from);
  if (absl::c_any_of(from.directives.all(),
                     [](const Directive& each) { return OptionOf(each.name) == "env"; }))
    from.Spell("env");
  WarnOfSpacedDirective(from);
  if (from.lacks_interpreter) {
    from.report.AddAt(
        Code::kAssumed, {"#!", 1},
        "the script names no interpreter, so LSF gives it to /bin/sh, which is taken to be bash",
        "start it with a \"#!\" line");
  }
}

}  // namespace jobglot::batch::lsf
