// Translates a job file in this process, for the site that a profile describes.
#include <jobglot/jobglot.h>

#include <fstream>
#include <iostream>
#include <sstream>
#include <string>
#include <vector>

namespace {

absl::StatusOr<std::string> Read(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  std::ostringstream bytes;
  bytes << file.rdbuf();
  if (!file) return absl::NotFoundError("cannot read " + path);
  return bytes.str();
}

// The arguments are FILE FORMAT PROFILE CONFIG...
absl::Status Run(const std::vector<std::string>& arguments) {
  std::vector<jobglot::config::File> files;
  for (size_t i = 3; i < arguments.size(); ++i) {
    const absl::StatusOr<std::string> bytes = Read(arguments[i]);
    if (!bytes.ok()) return bytes.status();
    files.push_back({.name = arguments[i], .bytes = *bytes});
  }
  const auto catalog = jobglot::config::LoadCatalog(files);
  if (!catalog.ok()) return catalog.status();
  const jobglot::Engine engine(*catalog);

  const absl::StatusOr<std::string> job = Read(arguments[0]);
  if (!job.ok()) return job.status();
  jobglot::v1::TranslateRequest request;
  request.mutable_source()->set_raw_content(*job);
  request.set_target(arguments[1]);
  request.set_profile(arguments[2]);

  jobglot::v1::TranslateResponse response;
  absl::Status status = engine.Translate(request, response);
  for (const jobglot::v1::Diagnostic& diagnostic : response.diagnostics()) {
    std::cerr << diagnostic.code() << ": " << diagnostic.message() << "\n";
  }
  for (const jobglot::v1::Document& document : response.documents()) {
    std::cout << document.content();
  }
  return status;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 5) {
    std::cerr << "usage: embed FILE FORMAT PROFILE CONFIG...\n";
    return 2;
  }
  const absl::Status status = Run({argv + 1, argv + argc});
  if (!status.ok()) std::cerr << status.message() << "\n";
  return status.ok() ? 0 : 1;
}
