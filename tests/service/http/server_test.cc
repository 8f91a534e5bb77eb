// What no flag of the daemon reaches. The rest is in test_http_ports.py and test_webhook.py.
#include "service/http/server.h"

#include <cstdlib>
#include <filesystem>
#include <string>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"

namespace jobglot::service {
namespace {

TEST(HttpServer, TakesOnlyClientsWhoseCertificatesAreTrusted) {
  std::string folder = ::testing::TempDir() + "http-XXXXXX";
  ASSERT_NE(mkdtemp(folder.data()), nullptr);
  const auto succeeds = [&](const std::string& command) {
    // NOLINTNEXTLINE(bugprone-command-processor): the commands are this test's own.
    return std::system(absl::StrCat("cd '", folder, "' && (", command, ") 2>/dev/null").c_str()) ==
           0;
  };
  for (const char* name : {"server", "trusted", "other"}) {
    ASSERT_TRUE(succeeds(absl::StrCat("openssl req -x509 -newkey ed25519 -nodes -subj /CN=", name,
                                      " -keyout ", name, ".key -out ", name, ".crt")));
  }
  const auto certificates = Certificates::Open(
      "test", {folder + "/server.crt", folder + "/server.key", folder + "/trusted.crt"});
  ASSERT_EQ(certificates.status(), absl::OkStatus());
  const auto greet = [](const HttpRequest& /*request*/) { return HttpResponse{.body = "hello"}; };
  const auto server = HttpServer::Start({.address = "127.0.0.1:0",
                                         .certificates = certificates->get(),
                                         .routes = {{"/", {"GET", greet}}}});
  ASSERT_EQ(server.status(), absl::OkStatus());
  const auto is_greeted = [&](const char* flags) {
    return succeeds(absl::StrCat(R"(printf 'GET / HTTP/1.1\r\n\r\n' | openssl s_client -quiet )",
                                 flags, " 127.0.0.1:", (*server)->port(), " | grep -q hello"));
  };
  EXPECT_TRUE(is_greeted("-cert trusted.crt -key trusted.key"));
  EXPECT_FALSE(is_greeted("-cert other.crt -key other.key"));
  EXPECT_FALSE(is_greeted(""));
  std::filesystem::remove_all(folder);
}

}  // namespace
}  // namespace jobglot::service
