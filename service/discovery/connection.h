// Where the API server is, and who the daemon is to it.
#ifndef JOBGLOT_SERVICE_DISCOVERY_CONNECTION_H_
#define JOBGLOT_SERVICE_DISCOVERY_CONNECTION_H_

#include <string>

#include "absl/status/statusor.h"

namespace jobglot::service {

// Given in place, or in a file. Both may be empty.
struct Credential {
  std::string data;
  std::string path;

  // A file is read each time, since it may have been renewed.
  absl::StatusOr<std::string> Read() const;
};

struct Connection {
  // Without brackets, if it is an IPv6 address.
  std::string host;
  int port = 443;
  // What comes before "/api" in each path.
  std::string prefix;
  // The name that the server's certificate must have.
  std::string server_name;
  // Empty: the system's authorities.
  Credential authority;
  Credential token;
  Credential certificate;
  Credential key;
};

// That of this pod's service account.
absl::StatusOr<Connection> ConnectionInCluster();

// That of the file's current context.
absl::StatusOr<Connection> ConnectionOfKubeconfig(const std::string& path);

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_DISCOVERY_CONNECTION_H_
