// The API server's address, and the daemon's credentials for it.
#ifndef JOBGLOT_SERVICE_DISCOVERY_CONNECTION_H_
#define JOBGLOT_SERVICE_DISCOVERY_CONNECTION_H_

#include <string>

#include "absl/status/statusor.h"

namespace jobglot::service {

// A token or PEM text, given as `data` or in the file at `path`. Both are empty if there is none.
struct Credential {
  std::string data;
  std::string path;

  bool empty() const { return data.empty() && path.empty(); }
  // A file is read each time, since it may have been renewed.
  absl::StatusOr<std::string> Read() const;
};

struct Connection {
  // https://HOST[:PORT][/PATH], to which a path such as "/api/v1" is added.
  std::string url;
  // The name that the server's certificate must have.
  std::string server_name;
  // Empty: the system's authorities.
  Credential authority;
  Credential token;
  Credential certificate;
  Credential key;
};

// Uses this pod's service account.
absl::StatusOr<Connection> ConnectionInCluster();

// Uses the file's current context.
absl::StatusOr<Connection> ConnectionOfKubeconfig(const std::string& path);

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_DISCOVERY_CONNECTION_H_
