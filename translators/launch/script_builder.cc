#include "translators/launch/script_builder.h"

#include <algorithm>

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

// Safe inside ${NAME?...}.
std::string DescribeOutside(const Outside& outside) {
  const std::string whole = absl::StrCat(outside.kind, " ", KeepOnly(outside.name, ".-"));
  if (!outside.key.empty()) {
    return absl::StrCat("the value of key ", KeepOnly(outside.key, ".-"), " of ", whole);
  }
  return absl::StrCat("the absolute path of a folder that holds ",
                      outside.kind == "claim" ? "" : "a file for each key of ", whole);
}

void ReportOutside(const Outside& outside, absl::string_view variable, absl::string_view field,
                   const Site& site, Report& report) {
  const std::string request = site.variables_go_in.empty()
                                  ? absl::StrCat("export ", variable, " with ",
                                                 DescribeOutside(outside), " before you submit")
                                  : absl::StrCat("set ", variable, " in ", site.variables_go_in,
                                                 " to ", DescribeOutside(outside));
  const std::string source = absl::StrCat("so the script takes it from the submitter's ", variable);
  if (outside.kind == "secret") {
    report.Add(Code::kSecretFromEnvironment, field,
               absl::StrCat("there is no store for secret ", Quoted(outside.name), ", ", source),
               request);
  } else if (outside.kind == "claim") {
    report.Add(Code::kNameUnmapped, field,
               absl::StrCat("no path is known for claim ", Quoted(outside.name), ", ", source),
               absl::StrCat("add it to `claims` in the profile, or ", request));
  } else {
    report.Add(Code::kHostDependency, field,
               absl::StrCat(outside.key.empty() ? "" : "this key of ", "config map ",
                            Quoted(outside.name), " does not travel with the job, ", source),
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

Draft::Draft(const v1::Job& job, const Site& site, Report& report)
    : job_(job), site_(site), report_(report) {
  for (int i = 0; i < job.config_maps_size(); ++i) {
    config_maps_.try_emplace(job.config_maps(i).name(), Usage{.index = i});
  }
}

void Draft::Use(absl::string_view functions) {
  if (std::find(functions_.begin(), functions_.end(), functions) == functions_.end()) {
    functions_.push_back(functions);
  }
}

const std::string& Draft::NamePuller(const std::string& command) {
  std::string& name = puller_of_[command];
  if (name.empty()) {
    name = puller_names_.Take(kPullFunction);
    absl::StrAppend(&pullers_, name, "() { ", command, "; }\n");
  }
  return name;
}

void Draft::Prefetch(const std::string& call) {
  if (prefetched_.insert(call).second) absl::StrAppend(&prefetches_, call, "\n");
}

std::string Draft::Ask(const Outside& outside, absl::string_view preferred,
                       absl::string_view field) {
  const std::string identity =
      absl::StrCat(outside.kind, outside.name.size(), ":", outside.name, outside.key);
  std::string& variable = asked_[absl::StrCat(preferred, "=", identity)];
  if (variable.empty()) {
    const std::string derived = absl::AsciiStrToUpper(
        absl::StrCat(outside.kind, "_", outside.name, outside.key.empty() ? "" : "_", outside.key));
    variable =
        variables_.Take(preferred.empty() || variables_.IsTaken(preferred) ? derived : preferred);
  }
  if (outside.kind == "claim" && outside.name == site_.managers_claim) return variable;
  ReportOutside(outside, variable, field, site_, report_);
  if (!outside.optional && checked_.insert(variable).second) {
    // An empty value is a value, but an empty path would stand for the root.
    absl::StrAppend(&checks_, ": \"${", variable, outside.key.empty() ? ":?" : "?",
                    site_.variables_go_in.empty()
                        ? std::string(kExportAdvice)
                        : absl::StrCat("set it in ", site_.variables_go_in, " to "),
                    DescribeOutside(outside), "}\"\n");
  }
  return variable;
}

const v1::ConfigMap* Draft::Open(absl::string_view config_map) {
  const auto found = config_maps_.find(config_map);
  if (found == config_maps_.end() || !report_.Spend(0)) return nullptr;
  found->second.opened = true;
  return &job_.config_maps(found->second.index);
}

bool Draft::Copy(const v1::ConfigMap& config_map, absl::string_view key, size_t bytes) {
  Usage& usage = config_maps_[config_map.name()];
  usage.keys.emplace(key);
  return report_.SpendOnCopy(bytes + key.size() + kBytesAroundCopy,
                             JoinPath("", "config_maps", usage.index));
}

void Draft::ReportUnusedConfigMaps() const {
  const auto& maps = job_.config_maps();
  for (int i = 0; i < maps.size(); ++i) {
    const Usage& usage = config_maps_.at(maps[i].name());
    const std::string field = JoinPath("", "config_maps", i);
    if (!usage.opened || usage.index != i) {
      report_.Add(Code::kConverted, field, "no container uses this config map, so it is left out");
    } else if (usage.keys.size() < maps[i].data().size() + maps[i].binary_data().size()) {
      report_.Add(Code::kConverted, field, "the keys that no container uses are left out");
    } else if (i > 0 && maps[i].name() < maps[i - 1].name()) {
      report_.Add(Code::kConverted, "config_maps",
                  "the script does not keep the config maps' order");
    }
  }
}

}  // namespace jobglot::launch
