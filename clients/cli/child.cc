#include "clients/cli/child.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <memory>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "clients/cli/reporter.h"
#include "support/files.h"

namespace jobglot::cli {
namespace {

using Stream = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

// `streams` become its first descriptors. Gives the process, or the negative number of the error.
pid_t Spawn(Words command, absl::Span<const Stream> streams) {
  std::vector<char*> argv;
  for (std::string& word : command) argv.push_back(word.data());
  argv.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int i = 0; i < std::ssize(streams); ++i)
    posix_spawn_file_actions_adddup2(&actions, fileno(streams[i].get()), i);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t process = 0;
  const int error = posix_spawnp(&process, argv[0], &actions, &attributes, argv.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error == 0 ? process : -error;
}

int WaitFor(pid_t process) {
  int status = 0;
  while (waitpid(process, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

absl::StatusOr<std::string> ContentOf(const Stream& stream, absl::string_view name) {
  if (std::fseek(stream.get(), 0, SEEK_SET) != 0) return absl::ErrnoToStatus(errno, name);
  return support::ReadStream(stream.get(), name);
}

}  // namespace

absl::StatusOr<std::string> OutputOf(const Words& command, absl::string_view input) {
  const std::array streams = {Stream(std::tmpfile(), std::fclose),
                              Stream(std::tmpfile(), std::fclose),
                              Stream(std::tmpfile(), std::fclose)};
  if (absl::c_linear_search(streams, nullptr) ||
      std::fwrite(input.data(), 1, input.size(), streams[0].get()) != input.size() ||
      std::fseek(streams[0].get(), 0, SEEK_SET) != 0)
    return absl::ErrnoToStatus(errno, "cannot write a temporary file");
  const std::string& program = command.front();
  const pid_t process = Spawn(command, streams);
  if (process == -ENOENT) {
    return Refusal(absl::StrCat(program, " is not on the PATH"),
                   "install it, or use `jobglot convert` and submit the result where it is",
                   absl::StatusCode::kNotFound);
  }
  if (process < 0) return absl::ErrnoToStatus(-process, absl::StrCat("cannot start ", program));
  if (WaitFor(process) == 0) return ContentOf(streams[1], program);
  const std::string said = ContentOf(streams[2], program).value_or("");
  return absl::UnavailableError(absl::StrCat(
      program, " failed: ",
      absl::StripAsciiWhitespace(said.empty() ? ContentOf(streams[1], program).value_or("")
                                              : said)));
}

Follower::Follower(const Words& command) {
  const Stream nothing(std::fopen("/dev/null", "re"), std::fclose);
  process_ = Spawn(command, {&nothing, nothing == nullptr ? 0U : 1U});
}

Follower::~Follower() {
  if (HasEnded()) return;
  kill(-process_, SIGKILL);
  WaitFor(process_);
}

bool Follower::HasEnded() {
  if (process_ > 0 && waitpid(process_, nullptr, WNOHANG) == process_) process_ = 0;
  return process_ <= 0;
}

}  // namespace jobglot::cli
