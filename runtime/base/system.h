// Files, messages and the clock.
#ifndef JOBGLOT_RUNTIME_BASE_SYSTEM_H_
#define JOBGLOT_RUNTIME_BASE_SYSTEM_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "runtime/base/text.h"

namespace jobglot::run {

// Owns a file descriptor.
class Fd {
 public:
  Fd() = default;
  explicit Fd(int fd) : fd_(fd) {}
  Fd(Fd&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Fd& operator=(Fd&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Fd() { Close(); }

  int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }
  void Close();

 private:
  int fd_ = -1;
};

// Blocks until all is written, or fails.
bool WriteAll(int fd, std::string_view data);
// Writes the pieces and a line break, at once, to standard output or standard error.
void PrintLine(Pieces pieces);
void PrintError(Pieces pieces);
// The text for errno.
const char* LastError();

std::optional<std::string> ReadFile(const std::string& path);
// Empty if it cannot be read.
std::string ReadFileOrNothing(std::string_view path);
// Creates or replaces a file.
bool WriteFile(const std::string& path, std::string_view data, int mode);
// Makes the folders before the last slash of `path`, as far as it can.
void MakeFoldersOf(std::string_view path);
// Opens a log file, and makes the folders that it lacks. Several writers can share it, and
// /dev/stdout and its like are never erased. Sets errno if it fails.
Fd OpenLog(const std::string& path, bool append);
// The path of a program in the folders of `path`, which colons separate. Empty if there is none.
std::string FindProgram(std::string_view name, std::string_view path);

std::string CurrentFolder();
std::string HostName();
// The user's name, or else the number.
std::string UserName();
std::string RandomBytes(size_t size);

// Milliseconds on a clock that never jumps.
int64_t NowMs();
inline constexpr int64_t kNever = INT64_MAX;

// What a shell would put in $? for a status from wait().
int ShellStatus(int wait_status);

}  // namespace jobglot::run

#endif  // JOBGLOT_RUNTIME_BASE_SYSTEM_H_
