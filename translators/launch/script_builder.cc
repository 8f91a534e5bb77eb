#include "translators/launch/script_builder.h"

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "translators/core/source_map.h"

namespace jobglot::launch {
namespace {

constexpr size_t kBytesAroundCopy = 64;

std::string KeepOnly(absl::string_view text, absl::string_view punctuation) {
  std::string kept(text);
  for (char& c : kept) {
    if (!absl::ascii_isalnum(c) && !absl::StrContains(punctuation, c)) c = '_';
  }
  return kept;
}

// What the input's variable must hold, in words that are safe inside ${NAME?...}.
std::string DescribeInput(const ExternalInput& input) {
  const std::string whole = absl::StrCat(input.kind, " ", KeepOnly(input.name, ".-"));
  if (!input.key.empty()) {
    return absl::StrCat("the value of key ", KeepOnly(input.key, ".-"), " of ", whole);
  }
  return absl::StrCat("the absolute path of a folder that holds ",
                      input.kind == "claim" ? "" : "a file for each key of ", whole);
}

void ReportInput(const ExternalInput& input, absl::string_view variable, absl::string_view field,
                 const ContainerSettings& site, Report& report) {
  const std::string request =
      site.variables_go_in.empty()
          ? absl::StrCat("export ", variable, " with ", DescribeInput(input), " before you submit")
          : absl::StrCat("set ", variable, " in ", site.variables_go_in, " to ",
                         DescribeInput(input));
  const std::string source = absl::StrCat("so the script takes it from the submitter's ", variable);
  if (input.kind == "secret") {
    report.Add(Code::kSecretFromEnvironment, field,
               absl::StrCat("there is no store for secret ", Quoted(input.name), ", ", source),
               request);
  } else if (input.kind == "claim") {
    report.Add(Code::kNameUnmapped, field,
               absl::StrCat("no path is known for claim ", Quoted(input.name), ", ", source),
               absl::StrCat("add it to `claims` in the profile, or ", request));
  } else {
    report.Add(Code::kHostDependency, field,
               absl::StrCat(input.key.empty() ? "" : "this key of ", "config map ",
                            Quoted(input.name), " does not travel with the job, ", source),
               absl::StrCat("put the config map in the job's file, or ", request));
  }
}

}  // namespace

std::string NamePool::Take(absl::string_view wanted) {
  constexpr size_t kLongestName = 200;
  const std::string base = KeepOnly(wanted.substr(0, kLongestName), "");
  std::string name = base;
  while (!uses_.try_emplace(name, 1).second) name = absl::StrCat(base, "_", ++uses_[base]);
  return name;
}

ScriptBuilder::ScriptBuilder(const v1::Job& job, const ContainerSettings& site, Report& report)
    : job_(job), site_(site), report_(report) {
  for (int i = 0; i < job.config_maps_size(); ++i) {
    config_maps_.try_emplace(job.config_maps(i).name(), Usage{.index = i});
  }
}

void ScriptBuilder::AddHelper(absl::string_view block) {
  if (!absl::c_linear_search(helpers_, block)) helpers_.push_back(block);
}

const std::string& ScriptBuilder::PullFunctionFor(const std::string& command) {
  std::string& name = pull_function_by_command_[command];
  if (name.empty()) {
    name = pull_function_names_.Take(kPullFunction);
    absl::StrAppend(&pull_functions_, name, "() { ", command, "; }\n");
  }
  return name;
}

void ScriptBuilder::AddEarlyPull(const std::string& call) {
  if (seen_pulls_.insert(call).second) absl::StrAppend(&early_pulls_, call, "\n");
}

std::string ScriptBuilder::RequireInput(const ExternalInput& input, absl::string_view preferred,
                                        absl::string_view field) {
  const std::string identity =
      absl::StrCat(input.kind, input.name.size(), ":", input.name, input.key);
  std::string& variable = input_variables_[absl::StrCat(preferred, "=", identity)];
  if (variable.empty()) {
    const std::string derived = absl::AsciiStrToUpper(
        absl::StrCat(input.kind, "_", input.name, input.key.empty() ? "" : "_", input.key));
    variable =
        variables_.Take(preferred.empty() || variables_.IsTaken(preferred) ? derived : preferred);
  }
  if (input.kind == "claim" && input.name == site_.managers_claim) return variable;
  ReportInput(input, variable, field, site_, report_);
  if (!input.optional && checked_.insert(variable).second) {
    report_.Require(v1::REQUIREMENT_KIND_VARIABLE, variable);
    // An empty value is a value, but an empty path would stand for the root.
    absl::StrAppend(&checks_, ": \"${", variable, input.key.empty() ? ":?" : "?",
                    site_.variables_go_in.empty()
                        ? std::string(kExportAdvice)
                        : absl::StrCat("set it in ", site_.variables_go_in, " to "),
                    DescribeInput(input), "}\"\n");
  }
  return variable;
}

std::vector<std::string> ScriptBuilder::InputVariables() const {
  std::vector<std::string> names;
  names.reserve(input_variables_.size());
  for (const auto& [input, name] : input_variables_) names.push_back(name);
  absl::c_sort(names);
  return names;
}

const v1::ConfigMap* ScriptBuilder::UseConfigMap(absl::string_view config_map) {
  const auto found = config_maps_.find(config_map);
  if (found == config_maps_.end() || !report_.Spend(0)) return nullptr;
  found->second.used = true;
  return &job_.config_maps(found->second.index);
}

bool ScriptBuilder::CountCopy(const v1::ConfigMap& config_map, absl::string_view key,
                              size_t bytes) {
  Usage& usage = config_maps_[config_map.name()];
  usage.keys.emplace(key);
  return report_.SpendOnCopy(bytes + key.size() + kBytesAroundCopy,
                             JoinPath("", "config_maps", usage.index));
}

void ScriptBuilder::ReportUnusedConfigMaps() const {
  const auto& maps = job_.config_maps();
  for (int i = 0; i < maps.size(); ++i) {
    const Usage& usage = config_maps_.at(maps[i].name());
    const std::string field = JoinPath("", "config_maps", i);
    if (!usage.used || usage.index != i) {
      report_.Add(Code::kConverted, field, "no container uses this config map, so it is left out");
    } else if (usage.keys.size() < maps[i].data().size() + maps[i].binary_data().size()) {
      report_.Add(Code::kConverted, field, "the keys that no container uses are left out");
    } else if (i > 0 && maps[i].name() < maps[i - 1].name()) {
      report_.Add(Code::kConverted, "config_maps",
                  "the script does not keep the config maps' order");
    }
  }
}

void ScriptBuilder::AppendPreamble(std::string& text) const {
  for (const std::string& line : site_.setup) absl::StrAppend(&text, line, "\n");
  if (!site_.setup.empty()) text += '\n';
  if (!checks_.empty()) absl::StrAppend(&text, shell::MarkBlock("checks", checks_), "\n");
  for (const absl::string_view helper : helpers_) text.append(helper.data(), helper.size()) += '\n';
  if (!pull_functions_.empty()) {
    absl::StrAppend(&text, shell::MarkBlock("images", pull_functions_), early_pulls_, "\n");
  }
}

}  // namespace jobglot::launch
