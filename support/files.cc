#include "support/files.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"

namespace jobglot::support {
namespace {

absl::Status CannotRead(absl::string_view name, absl::string_view cause) {
  return absl::FailedPreconditionError(absl::StrCat("cannot read ", name, ": ", cause));
}

}  // namespace

absl::StatusOr<std::string> ReadStream(std::FILE* stream, absl::string_view name,
                                       size_t most_bytes) {
  std::string bytes;
  std::array<char, 65536> block;
  while (const size_t size = std::fread(block.data(), 1, block.size(), stream)) {
    bytes.append(block.data(), size);
    if (bytes.size() > most_bytes) {
      return CannotRead(name, absl::StrCat("it is larger than ", most_bytes >> 20, " MiB"));
    }
  }
  if (std::ferror(stream) != 0) return CannotRead(name, std::generic_category().message(errno));
  return bytes;
}

absl::StatusOr<std::string> ReadFile(const std::string& path, size_t most_bytes) {
  std::FILE* stream = std::fopen(path.c_str(), "rbe");
  if (stream == nullptr) return CannotRead(path, std::generic_category().message(errno));
  absl::StatusOr<std::string> bytes = ReadStream(stream, path, most_bytes);
  std::fclose(stream);
  return bytes;
}

absl::Status ReplaceFile(const std::string& path, absl::string_view bytes) {
  std::string temporary = path + ".XXXXXX";
  const int file = mkostemp(temporary.data(), O_CLOEXEC);
  bool written = file >= 0;
  while (written && !bytes.empty()) {
    const ssize_t size = write(file, bytes.data(), bytes.size());
    written = size > 0;
    if (written) bytes.remove_prefix(size);
  }
  written = written && fsync(file) == 0 && std::rename(temporary.c_str(), path.c_str()) == 0;
  const std::string cause = std::generic_category().message(errno);
  if (file >= 0) close(file);
  if (written) return absl::OkStatus();
  if (file >= 0) unlink(temporary.c_str());
  return absl::FailedPreconditionError(absl::StrCat("cannot write ", path, ": ", cause));
}

}  // namespace jobglot::support
