#include "runtime/replica/folder.h"

#include <dirent.h>
#include <sys/auxv.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstddef>
#include <cstdint>

#include "runtime/job/manager.h"
#include "runtime/wire/link.h"

namespace jobglot::run {
namespace {

// A socket's whole path must fit in 108 bytes.
constexpr size_t kLongestParent = 70;
constexpr size_t kNameLetters = 12;
constexpr char kUsualPath[] = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

// The shell text below is for bash, which reads it through BASH_ENV, and for a script of sh. BIN
// stands for the folder of links, and NAME for a command. The braces keep it out of a trace.
constexpr char kInitStart[] = R"({ case ${PATH-} in BIN:*) ;; *) PATH=BIN:${PATH-} ;; esac
[ -z "${BASH-}" ] || command_not_found_handle() {
  [ ! -h "BIN/$1" ] || exec "BIN/$@"
  echo "$0: line $BASH_LINENO: $1: command not found" >&2
  return 127
}
)";
constexpr char kInitEnd[] = "} 2>/dev/null\n";
// In the background a function has a subshell, which would take the signals that are sent to $!.
constexpr char kAsAlias[] = "alias NAME=BIN/NAME\n";
// Bash ignores a script's aliases, and calls its handler only if the image lacks the program.
constexpr char kAsAliasInBash[] =
    "alias NAME=BIN/NAME; [ -z \"${BASH-}\" ] || shopt -s expand_aliases\n";
constexpr char kAsFunction[] = "NAME() { BIN/NAME \"$@\"; }\n";
// Bash's profile may have defined the image's own.
constexpr char kAsFunctionInSh[] = "[ -n \"${BASH-}\" ] || NAME() { BIN/NAME \"$@\"; }\n";

void RemoveTree(const std::string& path) {
  if (unlink(path.c_str()) == 0) return;
  if (DIR* folder = opendir(path.c_str())) {
    while (const dirent* entry = readdir(folder)) {
      if (entry->d_name[0] != '.') RemoveTree(Cat({path, "/", entry->d_name}));
    }
    closedir(folder);
  }
  rmdir(path.c_str());
}

// Whether the path can stand in PATH and, without quotes, in shell text.
bool IsPlainPath(std::string_view path) {
  for (const char c : path) {
    const bool is_letter = (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
    if (!is_letter && c != '_' && (c < '-' || c > '9')) return false;
  }
  return path.starts_with('/') && path.size() <= kLongestParent;
}

std::string_view Trimmed(std::string_view text) {
  while (text.starts_with(' ') || text.starts_with('\t')) text.remove_prefix(1);
  while (text.ends_with(' ') || text.ends_with('\t')) text.remove_suffix(1);
  return text;
}

}  // namespace

std::string ProgramPath() {
  // The name that it was started by outlasts an update of a ConfigMap, which moves the file itself.
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const std::string_view started_as = reinterpret_cast<const char*>(getauxval(AT_EXECFN));
  if (started_as.starts_with('/') && !started_as.starts_with("/proc/") &&
      !started_as.starts_with("/dev/fd/")) {
    return Cat({started_as});
  }
  char path[PATH_MAX] = {};
  if (readlink("/proc/self/exe", path, sizeof path - 1) < 0) {
    return Cat({CurrentFolder(), "/", started_as});
  }
  return access(path, X_OK) == 0 ? Cat({path}) : Cat({"/proc/", getpid(), "/exe"});
}

Folder::~Folder() {
  if (!path_.empty()) RemoveTree(path_);
}

bool Folder::CreateIn(std::string_view parent, std::string_view seed, bool must_allow_programs) {
  struct statvfs mount;
  if (!IsPlainPath(parent) || statvfs(Cat({parent}).c_str(), &mount) != 0) return false;
  if (must_allow_programs && (mount.f_flag & ST_NOEXEC) != 0) return false;
  // The dot hides it from a script's `rm -r "$TMPDIR"/*`.
  std::string path = Cat({parent, "/.jobglot-"});
  for (const uint8_t byte : seed.substr(0, kNameLetters)) path += 'a' + byte % 26;
  if (mkdir(path.c_str(), 0700) != 0) return false;
  const sockaddr_un address = CommandAddress(path);
  listener_ = Fd(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (bind(listener_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 &&
      listen(listener_.get(), 4096) == 0 && mkdir(Cat({path, "/bin"}).c_str(), 0700) == 0) {
    path_ = path;
    return true;
  }
  RemoveTree(path);
  return false;
}

bool Folder::Create(std::string_view seed, std::string& error) {
  // Links work anywhere, but a script can run "$0" only where programs are allowed.
  for (const bool must_allow_programs : {true, false}) {
    for (const std::string_view parent : {GetVariable("TMPDIR"), {"/tmp"}, {"/dev/shm"}}) {
      if (CreateIn(parent, seed, must_allow_programs)) return true;
      if (CreateIn(parent, RandomBytes(kNameLetters), must_allow_programs)) return true;
    }
  }
  return Fail(error,
              {"none of $TMPDIR, /tmp and /dev/shm can be written to. Mount a volume at one"});
}

bool Folder::Provide(const Words& launchers, bool replace_hostname, Environment& environment,
                     std::string& error) const {
  const std::string bin = PathOf("bin");
  const std::string path = Cat({environment.Has("PATH") ? environment.Get("PATH") : kUsualPath});
  std::string init = kInitStart;
  bool linked = true;
  const auto provide = [&](std::string_view name, const char* if_missing, const char* if_present) {
    const char* text = FindProgram(name, path).empty() ? if_missing : if_present;
    if (text == nullptr) return;
    init += ReplaceAll(text, "NAME", name);
    linked &= symlink(ProgramPath().c_str(), Cat({bin, "/", name}).c_str()) == 0 || errno == EEXIST;
  };
  for (const std::string& name : launchers) provide(name, kAsAlias, kAsAliasInBash);
  for (const char* name : {"module", "ml"}) provide(name, kAsFunctionInSh, nullptr);
  provide("hostname", kAsFunction, replace_hostname ? kAsFunction : nullptr);
  init = Cat({ReplaceAll(init, "BIN", bin), kInitEnd});
  if (!environment.Get("BASH_ENV").empty()) {
    const std::string own = ReplaceAll(environment.Get("BASH_ENV"), "\"", "\\\"");
    init = Cat({R"([ -z "${BASH-}" ] || [ ! -f ")", own, "\" ] || . \"", own, "\"\n", init});
  }
  environment.Set("PATH", Cat({bin, ":", path}));
  environment.Set("BASH_ENV", PathOf("init"));
  environment.Set(kFolderVariable, path_);
  return (linked && WriteFile(PathOf("init"), init, 0600)) ||
         Fail(error, {"cannot write to ", path_, ": ", LastError()});
}

// The kernel is not left to read the first line, since the folder may not allow programs.
bool Folder::WriteScript(std::string_view script, const Environment& environment, Words& command,
                         std::string& error) const {
  if (!WriteFile(PathOf("script"), script, 0700)) {
    return Fail(error, {"cannot write to ", path_, ": ", LastError()});
  }
  std::string_view line =
      ConsumePrefix(script, "#!") ? Trimmed(ConsumeUntil(script, '\n')) : "/bin/sh";
  const std::string_view named = line.substr(0, line.find_first_of(" \t"));
  line = Trimmed(line.substr(named.size()));
  std::string interpreter = Cat({named});
  if (access(interpreter.c_str(), X_OK) != 0) {
    interpreter = FindProgram(BaseName(named), environment.Get("PATH"));
  }
  if (interpreter.empty()) {
    return Fail(error,
                {"the script needs ", named, ", which the image lacks. Choose another image"});
  }
  AddWord(command, {interpreter});
  const bool is_env = BaseName(named) == "env";
  const std::string_view shell = is_env ? line : BaseName(named);
  // These shells read no file of their own accord.
  const bool needs_init =
      (shell == "sh" || shell == "dash" || shell == "ash") && line != "-" && line != "--";
  if (!line.empty()) AddWord(command, {line});
  if (needs_init) {
    AddWord(command, {"-c"});
    command.push_back(Cat({"{ . ", path_, "/init; } 2>/dev/null; . \"$0\""}));
  }
  AddWord(command, {PathOf("script")});
  return true;
}

}  // namespace jobglot::run
