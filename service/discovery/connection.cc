#include "service/discovery/connection.h"

#include <array>
#include <filesystem>
#include <memory>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "curl/curl.h"
#include "support/config_files.h"
#include "support/files.h"
#include "translators/core/status_macros.h"
#include "translators/document/parse.h"

namespace jobglot::service {
namespace {

using document::Node;

constexpr absl::string_view kServiceAccount = "/var/run/secrets/kubernetes.io/serviceaccount/";

// Keys of a kubeconfig that are not supported. Ignoring one would connect in another way than the
// file asks for.
struct RefusedKey {
  const char* key;
  const char* fix;
};
constexpr const char* kUseToken = "give the user a token, a tokenFile or a client-certificate";
constexpr std::array kRefusedKeys = {
    RefusedKey{"exec", kUseToken},
    RefusedKey{"auth-provider", kUseToken},
    RefusedKey{"username", kUseToken},
    RefusedKey{"as", "use the credentials of that user"},
    RefusedKey{"proxy-url", "name a server that can be reached directly"},
    RefusedKey{"insecure-skip-tls-verify", "give the cluster a certificate-authority"},
};

absl::Status CheckKeys(const Node& section) {
  for (const auto& [key, fix] : kRefusedKeys) {
    const Node* value = section.Find(key);
    if (value == nullptr || value->is_null()) continue;
    if (value->is_scalar() && (value->text().empty() || value->CanonicalText() == "false"))
      continue;
    return absl::InvalidArgumentError(
        absl::StrCat("line ", value->line(), ": ", key, " is not supported; ", fix));
  }
  return absl::OkStatus();
}

// Errors do not quote the URL, which may hold a password.
absl::Status ReadServerUrl(const std::string& url, Connection& connection) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed(curl_url(), curl_url_cleanup);
  char* host = nullptr;
  if (!absl::StartsWith(url, "https://") || url.find_first_of("@?#") != std::string::npos ||
      curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0) != CURLUE_OK ||
      curl_url_get(parsed.get(), CURLUPART_HOST, &host, 0) != CURLUE_OK) {
    return absl::InvalidArgumentError("the server must have the form https://HOST[:PORT][/PATH]");
  }
  connection.url = std::string(absl::StripSuffix(url, "/"));
  connection.server_name = std::string(absl::StripSuffix(absl::StripPrefix(host, "["), "]"));
  curl_free(host);
  return absl::OkStatus();
}

// The "cluster" of the entry of "clusters" that has this name, and likewise for other kinds.
absl::StatusOr<Node> SectionNamed(const Node& root, absl::string_view kind,
                                  absl::string_view name) {
  if (const Node* entries = root.Find(absl::StrCat(kind, "s"))) {
    for (const Node& entry : entries->children()) {
      const Node* section = entry.Find(kind);
      if (section == nullptr || entry.TextAt("name") != name) continue;
      JOBGLOT_RETURN_IF_ERROR(CheckKeys(*section));
      return *section;
    }
  }
  return absl::InvalidArgumentError(absl::StrCat("it has no ", kind, " ", Quoted(name)));
}

std::string PathBeside(const std::string& kubeconfig, absl::string_view path) {
  if (path.empty()) return "";
  return std::filesystem::path(kubeconfig).parent_path() / std::string(path);
}

absl::Status ReadPem(const std::string& kubeconfig, const Node& section, absl::string_view key,
                     Credential& pem) {
  if (!absl::Base64Unescape(section.TextAt(absl::StrCat(key, "-data")), &pem.data)) {
    return absl::InvalidArgumentError(absl::StrCat(key, "-data is not base64"));
  }
  if (pem.data.empty()) pem.path = PathBeside(kubeconfig, section.TextAt(key));
  return absl::OkStatus();
}

absl::StatusOr<Connection> ReadKubeconfig(const std::string& path, const std::string& text) {
  Report report;
  const absl::StatusOr<std::vector<Node>> documents = document::Parse(text, {}, report);
  // The parser's message is left out, since it may quote a token.
  if (!documents.ok()) {
    return absl::InvalidArgumentError(
        absl::StrCat("line ", report.Release().back().line(), ": this is not valid YAML"));
  }
  if (documents->empty() || documents->front().TextAt("current-context").empty()) {
    return absl::InvalidArgumentError("it has no current-context");
  }
  const Node& root = documents->front();
  JOBGLOT_ASSIGN_OR_RETURN(const Node context,
                           SectionNamed(root, "context", root.TextAt("current-context")));
  JOBGLOT_ASSIGN_OR_RETURN(const Node cluster,
                           SectionNamed(root, "cluster", context.TextAt("cluster")));
  JOBGLOT_ASSIGN_OR_RETURN(const Node user, SectionNamed(root, "user", context.TextAt("user")));

  Connection connection{
      .token = {std::string(user.TextAt("token")), PathBeside(path, user.TextAt("tokenFile"))}};
  JOBGLOT_RETURN_IF_ERROR(ReadServerUrl(std::string(cluster.TextAt("server")), connection));
  if (const absl::string_view name = cluster.TextAt("tls-server-name"); !name.empty()) {
    connection.server_name = std::string(name);
  }
  JOBGLOT_RETURN_IF_ERROR(ReadPem(path, cluster, "certificate-authority", connection.authority));
  JOBGLOT_RETURN_IF_ERROR(ReadPem(path, user, "client-certificate", connection.certificate));
  JOBGLOT_RETURN_IF_ERROR(ReadPem(path, user, "client-key", connection.key));
  if (connection.certificate.empty() != connection.key.empty())
    return absl::InvalidArgumentError("the user needs both a client-certificate and a client-key");
  return connection;
}

}  // namespace

absl::StatusOr<std::string> Credential::Read() const {
  if (path.empty()) return data;
  absl::StatusOr<std::string> text = support::ReadFile(path);
  // Not NOT_FOUND, which is how the server says that it has no such kind.
  if (!text.ok()) return absl::FailedPreconditionError(text.status().message());
  if (text->empty()) return absl::FailedPreconditionError(absl::StrCat(path, " is empty"));
  return text;
}

absl::StatusOr<Connection> ConnectionInCluster() {
  Connection connection{.authority = {.path = absl::StrCat(kServiceAccount, "ca.crt")},
                        .token = {.path = absl::StrCat(kServiceAccount, "token")}};
  std::string host = support::OwnVariable("KUBERNETES_SERVICE_HOST");
  if (absl::StrContains(host, ':')) host = absl::StrCat("[", host, "]");
  const std::string port = support::OwnVariable("KUBERNETES_SERVICE_PORT");
  if (port.empty() || !ReadServerUrl(absl::StrCat("https://", host, ":", port), connection).ok()) {
    return absl::FailedPreconditionError(
        "KUBERNETES_SERVICE_HOST and KUBERNETES_SERVICE_PORT name no API server; "
        "outside a pod, pass --kubeconfig FILE");
  }
  return connection;
}

absl::StatusOr<Connection> ConnectionOfKubeconfig(const std::string& path) {
  JOBGLOT_ASSIGN_OR_RETURN(const std::string text, support::ReadFile(path));
  absl::StatusOr<Connection> connection = ReadKubeconfig(path, text);
  if (connection.ok()) return connection;
  return absl::InvalidArgumentError(absl::StrCat(path, ": ", connection.status().message()));
}

}  // namespace jobglot::service
