// Reads from the Kubernetes API server, with libcurl. It can do nothing but GET, uses no proxy and
// follows no redirect.
#ifndef JOBGLOT_SERVICE_DISCOVERY_API_CLIENT_H_
#define JOBGLOT_SERVICE_DISCOVERY_API_CLIENT_H_

#include <chrono>
#include <functional>
#include <map>
#include <stop_token>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "service/discovery/connection.h"

namespace jobglot::service {

struct ApiRequest {
  std::string path;
  std::map<std::string, std::string> query;
  // The request fails when the server sends nothing for this long.
  std::chrono::seconds idle_timeout{};
  // Called once the server has answered 200. May be null.
  std::function<void()> on_accepted;
  // Called with each piece of the body. An error ends the request, and is its result.
  std::function<absl::Status(absl::string_view)> on_data;
};

// Makes one request on a connection of its own, with the credentials as their files have them now.
// An answer other than 200 gives the status of StatusOfFailure, and an unreachable server gives
// UNAVAILABLE. The request waits until `not_before`, which an answer's Retry-After header moves on.
// `stop` ends the wait or the request at once.
absl::Status GetFromApiServer(const Connection& connection, const ApiRequest& request,
                              std::chrono::steady_clock::time_point& not_before,
                              const std::stop_token& stop);

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_DISCOVERY_API_CLIENT_H_
