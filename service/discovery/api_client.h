// Reads from the Kubernetes API server. It can do nothing but GET.
#ifndef JOBGLOT_SERVICE_DISCOVERY_API_CLIENT_H_
#define JOBGLOT_SERVICE_DISCOVERY_API_CLIENT_H_

#include <chrono>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "service/discovery/connection.h"

namespace jobglot::service {

struct ApiRequest {
  std::string path;
  std::multimap<std::string, std::string> query;
  // How long the server may say nothing.
  std::chrono::seconds patience{};
  // Called when the server has agreed. May be null.
  std::function<void()> on_accepted;
  // Called with each piece of the body. An error ends the request, and is its result.
  std::function<absl::Status(absl::string_view)> on_data;
};

// Makes one request at a time, each on a connection of its own and with credentials just read.
class ApiClient {
 public:
  explicit ApiClient(Connection connection) : connection_(std::move(connection)) {}

  // The server's refusals are as in RefusalOf. If it cannot be reached, that is UNAVAILABLE.
  absl::Status Get(const ApiRequest& request);

  // From another thread: fails the request under way, if it has begun to connect.
  void Interrupt();

 private:
  // Keeps a copy of the socket for Interrupt, in place of the last. -1 is none.
  void Track(int socket);

  const Connection connection_;
  std::mutex mutex_;
  int socket_ = -1;
};

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_DISCOVERY_API_CLIENT_H_
