#include "runtime/base/system.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <ctime>

namespace jobglot::run {
namespace {

void WriteLine(int fd, Pieces pieces) {
  std::string line = Cat(pieces);
  line += '\n';
  WriteAll(fd, line);
}

}  // namespace

void Fd::Close() {
  if (fd_ >= 0) close(fd_);
  fd_ = -1;
}

bool WriteAll(int fd, std::string_view data) {
  while (!data.empty()) {
    const ssize_t written = write(fd, data.data(), data.size());
    if (written >= 0) {
      data.remove_prefix(written);
    } else if (errno == EAGAIN) {
      pollfd writable = {fd, POLLOUT, 0};
      poll(&writable, 1, -1);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

void PrintLine(Pieces pieces) { WriteLine(STDOUT_FILENO, pieces); }
void PrintError(Pieces pieces) { WriteLine(STDERR_FILENO, pieces); }
const char* LastError() { return strerror(errno); }

std::optional<std::string> ReadFile(const std::string& path) {
  const Fd file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return std::nullopt;
  std::string text;
  char block[4096];
  while (true) {
    const ssize_t size = read(file.get(), block, sizeof block);
    if (size == 0) return text;
    if (size > 0) text.append(block, size);
    if (size < 0 && errno != EINTR) return std::nullopt;
  }
}

std::string ReadFileOrNothing(std::string_view path) { return ReadFile(Cat({path})).value_or(""); }

bool WriteFile(const std::string& path, std::string_view data, int mode) {
  const Fd file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, mode));
  return file && WriteAll(file.get(), data);
}

void MakeFoldersOf(std::string_view path) {
  for (size_t end = 1; end < path.size(); ++end) {
    if (path[end] == '/') mkdir(Cat({path.substr(0, end)}).c_str(), 0777);
  }
}

Fd OpenLog(const std::string& path, bool append) {
  const bool names_a_stream =
      path.starts_with("/dev/std") || path.starts_with("/dev/fd/") || path.starts_with("/proc/");
  // O_NONBLOCK keeps a named pipe that nobody reads from blocking the caller.
  const int flags = O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NONBLOCK | O_NOCTTY |
                    (append || names_a_stream ? 0 : O_TRUNC);
  Fd file(open(path.c_str(), flags, 0666));
  if (file || errno != ENOENT) return file;
  MakeFoldersOf(path);
  return Fd(open(path.c_str(), flags, 0666));
}

std::string FindProgram(std::string_view name, std::string_view path) {
  for (const std::string& folder : Split(path, ':')) {
    std::string file = Cat({folder.empty() ? "." : folder.c_str(), "/", name});
    struct stat facts;
    if (stat(file.c_str(), &facts) == 0 && S_ISREG(facts.st_mode) &&
        access(file.c_str(), X_OK) == 0) {
      return file;
    }
  }
  return {};
}

std::string CurrentFolder() {
  char path[PATH_MAX];
  return Cat({getcwd(path, sizeof path) == nullptr ? "/" : path});
}

std::string HostName() {
  utsname names = {};
  uname(&names);
  return Cat({names.nodename});
}

std::string UserName() {
  std::string uid = Cat({getuid()});
  for (const std::string& line : Split(ReadFileOrNothing("/etc/passwd"), '\n')) {
    const Words fields = Split(line, ':');
    if (fields.size() > 2 && fields[2] == uid) return fields[0];
  }
  return uid;
}

std::string RandomBytes(size_t size) {
  std::string bytes(size, '\0');
  if (getentropy(bytes.data(), size) != 0) {
    PrintError({"jobglot-run: the system gives no random numbers: ", LastError()});
    _exit(EXIT_FAILURE);
  }
  return bytes;
}

int64_t NowMs() {
  timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
}

int ShellStatus(int wait_status) {
  return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

}  // namespace jobglot::run
