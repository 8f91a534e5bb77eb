#include "translators/config/plugin_spec.h"

#include <cstdint>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "translators/core/names.h"

namespace jobglot::config {
namespace {

constexpr absl::Duration kLongestTimeout = absl::Minutes(1);
constexpr int kMostConcurrency = 64;

bool IsHost(absl::string_view host) {
  if (!absl::ConsumePrefix(&host, "[")) return IsDnsSubdomain(host);
  return absl::ConsumeSuffix(&host, "]") && absl::StrContains(host, ':') &&
         absl::c_all_of(host,
                        [](char c) { return absl::ascii_isxdigit(c) || c == ':' || c == '.'; });
}

// Returns it in lower case and without a trailing dot, so that endpoints can be compared.
std::string TakeEndpoint(const document::Cursor& entry) {
  const std::optional<std::string> written = entry.TakeScalar("endpoint");
  if (!written) return "";
  const size_t colon = written->rfind(':');
  const std::string host = absl::AsciiStrToLower(absl::StripSuffix(written->substr(0, colon), "."));
  uint32_t port = 0;
  if (colon != std::string::npos && IsHost(host) &&
      absl::SimpleAtoi(written->substr(colon + 1), &port) && port > 0 && port <= UINT16_MAX) {
    return absl::StrCat(host, ":", port);
  }
  entry.At("endpoint")
      .Add(Code::kInvalidValue, absl::StrCat(Quoted(*written), " is not HOST:PORT"),
           "write it as scheduler.team-a.svc:7001");
  return "";
}

void TakeBounds(const document::Cursor& entry, PluginSpec& spec) {
  const std::optional<std::string> timeout = entry.TakeScalar("timeout");
  if (timeout && !(absl::ParseDuration(*timeout, &spec.timeout) &&
                   spec.timeout >= absl::Milliseconds(1) && spec.timeout <= kLongestTimeout)) {
    entry.At("timeout").Add(Code::kInvalidValue,
                            absl::StrCat(Quoted(*timeout), " is not a time from 1ms to ",
                                         absl::FormatDuration(kLongestTimeout)),
                            "write it as 500ms or 5s");
  }
  spec.max_concurrency = entry.TakeInt32("max_concurrency").value_or(spec.max_concurrency);
  if (spec.max_concurrency < 1 || spec.max_concurrency > kMostConcurrency) {
    entry.At("max_concurrency")
        .Add(Code::kInvalidValue, "the number is out of range",
             absl::StrCat("give one from 1 to ", kMostConcurrency));
  }
}

PluginTls TakeTls(const document::Cursor& section) {
  section.RefuseUnknown({"ca", "server_name"});
  PluginTls tls{section.TakeString("ca").value_or(""),
                section.TakeString("server_name").value_or("")};
  if (!tls.ca.empty() && !absl::StrContains(tls.ca, "-----BEGIN CERTIFICATE-----")) {
    section.At("ca").Add(Code::kInvalidValue, "this is no certificate in PEM",
                         "give the certificate's text, not a path, in a | block");
  }
  if (!tls.server_name.empty() && !IsDnsSubdomain(tls.server_name)) {
    section.At("server_name")
        .Add(Code::kInvalidValue, absl::StrCat(Quoted(tls.server_name), " is no host's name"),
             "give a name that the plugin's certificate has");
  }
  return tls;
}

}  // namespace

PluginSpec ReadPluginSpec(const document::Cursor& entry) {
  entry.RefuseUnknown({"name", "endpoint", "timeout", "max_concurrency", "tls"});
  for (const char* key : {"name", "endpoint"}) {
    if (entry.At(key)) continue;
    entry.Add(Code::kMissingField, absl::StrCat("the backend has no ", key), "add one");
  }
  const std::optional<std::string> name = entry.TakeScalar("name");
  if (name && !IsDnsLabel(*name)) {
    entry.At("name").Add(Code::kInvalidValue,
                         absl::StrCat(Quoted(*name), " cannot be a backend's name"),
                         "use lower-case letters, digits and hyphens");
  }
  PluginSpec spec{.name = name.value_or(""), .endpoint = TakeEndpoint(entry)};
  TakeBounds(entry, spec);
  // A bare `tls:` must not come to mean plain text.
  if (const document::Cursor tls = entry.Map("tls")) {
    spec.tls = TakeTls(tls);
  } else if (entry.node().Find("tls") != nullptr) {
    spec.tls = PluginTls();
  }
  return spec;
}

std::string TextOf(const PluginSpec& spec) {
  return absl::StrCat(spec.name, " ", spec.endpoint, " ", absl::FormatDuration(spec.timeout), " ",
                      spec.max_concurrency,
                      spec.tls ? absl::StrCat(" ", spec.tls->server_name, " ", spec.tls->ca) : "");
}

}  // namespace jobglot::config
