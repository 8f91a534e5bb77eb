// What the service needs to know of each method's messages.
#ifndef JOBGLOT_SERVICE_RPC_CALL_TRAITS_H_
#define JOBGLOT_SERVICE_RPC_CALL_TRAITS_H_

#include <algorithm>
#include <string>

#include "absl/strings/string_view.h"
#include "jobglot/v1/translation_service.pb.h"
#include "service/metrics/metrics.h"
#include "service/rpc/scheduler.h"
#include "service/rpc/wire.h"
#include "translators/engine/catalog.h"

namespace jobglot::service {

// The backend that a call is counted under. It is the caller's text until CallMetrics has seen it.
template <typename Request, typename Response>
absl::string_view BackendOf(const Request& request, const Response& response) {
  if constexpr (requires { request.target(); }) {
    return request.target();
  } else if constexpr (requires { request.targets(); }) {
    return request.targets_size() == 1 ? absl::string_view(request.targets(0).format()) : "";
  } else if constexpr (requires { response.format(); }) {
    return response.format().empty() ? request.source().format() : response.format();
  } else {
    return "";
  }
}

// The profile that a call is counted under: the target's or else the source's, if it is configured.
template <typename Request>
absl::string_view ProfileOf(const Request& request, const Catalog& catalog) {
  absl::string_view name;  // NOLINT(misc-const-correctness): most kinds of request set it.
  if constexpr (requires { request.profile(); }) name = request.profile();
  if constexpr (requires { request.targets(); }) {
    if (request.targets_size() == 1) name = request.targets(0).profile();
  }
  if constexpr (requires { request.source_profile(); }) {
    if (name.empty()) name = request.source_profile();
  }
  return !name.empty() && catalog.profiles.contains(name) ? name : "";
}

// How many times the request's job is worked through.
template <typename Request>
size_t PassesOf(const Request& request) {
  if constexpr (requires { request.targets(); }) return std::max(request.targets_size(), 1);
  return 1;
}

template <typename Request>
void AddNamedPlugins(const Request& request, const Catalog& catalog, PluginNames& names) {
  if (catalog.plugins.empty()) return;
  [[maybe_unused]] const auto add = [&](const std::string& format) {
    if (catalog.plugins.contains(format)) names.insert(format);
  };
  if constexpr (requires { request.source(); }) add(request.source().format());
  if constexpr (requires { request.target(); }) add(request.target());
  if constexpr (requires { request.targets(); }) {
    for (const v1::Target& target : request.targets()) add(target.format());
  }
  if constexpr (requires { request.requests(); }) {
    for (const v1::TranslateRequest& item : request.requests())
      AddNamedPlugins(item, catalog, names);
  }
}

template <typename Request>
PluginNames PluginsOf(const Request& request, const Catalog& catalog) {
  PluginNames names;
  AddNamedPlugins(request, catalog, names);
  return names;
}

template <typename Response>
const Diagnostics& DiagnosticsOf(const Response& response) {
  if constexpr (requires { response.diagnostics(); }) return response.diagnostics();
  return v1::DiagnosticList::default_instance().diagnostics();
}

template <typename Response>
void CountDiagnostics(const Response& response, const Metrics& metrics) {
  for (const v1::Diagnostic& diagnostic : DiagnosticsOf(response))
    metrics.CountDiagnostic(diagnostic);
  if constexpr (requires { response.results(); }) {
    for (const v1::TranslateResult& result : response.results()) {
      CountDiagnostics(result.response(), metrics);
      CountDiagnostics(result.error(), metrics);
    }
  }
}

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_RPC_CALL_TRAITS_H_
