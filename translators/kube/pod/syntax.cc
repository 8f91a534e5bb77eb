#include "translators/kube/pod/syntax.h"

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "translators/core/chars.h"
#include "translators/core/names.h"

namespace jobglot::pod {
namespace {

constexpr CharSet kKeyCharacters = CharSet::AlnumAnd("-_.");

}  // namespace

bool IsLabelValue(absl::string_view text) {
  return text.empty() || (text.size() <= kMaxDnsLabel && absl::ascii_isalnum(text.front()) &&
                          absl::ascii_isalnum(text.back()) && kKeyCharacters.HasAll(text));
}

bool IsQualifiedName(absl::string_view text) {
  if (const size_t slash = text.find('/'); slash != absl::string_view::npos) {
    if (!IsDnsSubdomain(text.substr(0, slash))) return false;
    text.remove_prefix(slash + 1);
  }
  return !text.empty() && IsLabelValue(text);
}

bool IsDataKey(absl::string_view text) {
  constexpr size_t kMaxSize = 253;
  return !text.empty() && text.size() <= kMaxSize && text != "." && !absl::StartsWith(text, "..") &&
         kKeyCharacters.HasAll(text);
}

bool IsEnvName(absl::string_view text) {
  return !text.empty() &&
         absl::c_all_of(text, [](char c) { return absl::ascii_isprint(c) && c != '='; });
}

bool IsPortName(absl::string_view text) {
  constexpr size_t kMaxSize = 15;
  return IsDnsLabel(text, kMaxSize) && !absl::StrContains(text, "--") &&
         absl::c_any_of(text, absl::ascii_isalpha);
}

bool HasBackstep(absl::string_view path) {
  return path == ".." || absl::StartsWith(path, "../") || absl::EndsWith(path, "/..") ||
         absl::StrContains(path, "/../");
}

bool StaysInFolder(absl::string_view path) {
  return !path.empty() && path.front() != '/' && !HasBackstep(path) &&
         !absl::StrContains(path, '\0');
}

std::string AsDnsLabel(absl::string_view name) {
  return IsDnsLabel(name) ? std::string(name) : ToDnsLabel(name);
}

void ReportRenamed(absl::string_view what, absl::string_view name, absl::string_view written,
                   absl::string_view field, Report& report) {
  if (name == written) return;
  report.Add(Code::kRenamed, field,
             absl::StrCat("Kubernetes does not take ", Quoted(name), " as this ", what,
                          ", so it becomes ", Quoted(written)));
}

void RefuseText(absl::string_view what, absl::string_view text, absl::string_view rule,
                absl::string_view field, Report& report) {
  report.Add(Code::kInvalidValue, field,
             absl::StrCat("Kubernetes does not take ", Quoted(text), " as ", what),
             std::string(rule));
}

}  // namespace jobglot::pod
