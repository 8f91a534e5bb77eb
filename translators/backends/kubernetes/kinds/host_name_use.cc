#include "translators/backends/kubernetes/kinds/host_name_use.h"

#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "translators/core/job_fields.h"

namespace jobglot::kubernetes {
namespace {

using Signs = std::vector<std::string>;

// Signs are looked for in this form.
std::string WithoutBlanksAndQuotes(absl::string_view text) {
  return absl::StrReplaceAll(text, {{" ", ""}, {"\"", ""}, {"'", ""}});
}

bool HasAnySign(absl::string_view text, const Signs& signs) {
  return absl::c_any_of(signs, [&](const auto& sign) { return absl::StrContains(text, sign); });
}

bool HasStatementWith(absl::string_view text, const Signs& some, const Signs& others) {
  return absl::c_any_of(absl::StrSplit(text, absl::ByAnyChar(";&\n")), [&](absl::string_view each) {
    return HasAnySign(each, some) && HasAnySign(each, others);
  });
}

Signs HostNameReaders() {
  return {"$HOSTNAME", "${HOSTNAME", "hostname)", "hostname|", "gethostname()", "[HOSTNAME]"};
}

bool HasCutOfHostName(absl::string_view dense) {
  return HasStatementWith(
      dense, HostNameReaders(),
      {"#*-", "%-*", "cut-d-", "awk-F-", "split(-", "[0-9]*$", "[0-9]+$", "*master*", "*worker*"});
}

}  // namespace

bool CutsHostName(absl::string_view text) { return HasCutOfHostName(WithoutBlanksAndQuotes(text)); }

bool ParsesHostName(const v1::Container& container) {
  Signs readers = HostNameReaders();
  for (const v1::EnvVar& variable : container.env()) {
    if (variable.fact() != v1::FACT_REPLICA_NAME) continue;
    readers.insert(readers.end(), {"$" + variable.name(), "${" + variable.name()});
  }
  const Signs filters = {"|awk", "|cut", "|grep", "|rev", "|sed", "case$", "if[", "[[$"};
  return AnyText(container, [&](absl::string_view text) {
    const std::string dense = WithoutBlanksAndQuotes(text);
    return HasAnySign(dense, readers) &&
           (absl::StrContains(dense, "#*-") || HasStatementWith(dense, readers, filters) ||
            HasCutOfHostName(dense));
  });
}

}  // namespace jobglot::kubernetes
