// The command line's arguments.
#ifndef JOBGLOT_CLIENTS_CLI_OPTIONS_H_
#define JOBGLOT_CLIENTS_CLI_OPTIONS_H_

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "translators/config/source.h"
#include "translators/core/limits.h"

namespace jobglot::cli {

// `run` also exits with its job's code.
enum class ExitCode : uint8_t { kSuccess = 0, kRefused = 1, kWrongCall = 2 };

enum class Command : uint8_t {
  kConvert,
  kValidate,
  kRun,
  kStatus,
  kBackends,
  kQueues,
  kConfigCheck,
  kConfigStatus,
  kProfileList,
  kProfileInit,
  kSchema
};

// Where `config status` asks, unless it is told.
inline constexpr const char* kDefaultServer = "127.0.0.1:50051";

// How a daemon is reached.
struct ServerAccess {
  std::string address;
  // Also implied by each of the files.
  bool tls = false;
  std::string ca_path;
  std::string cert_path;
  std::string key_path;
};

struct Options {
  Command command = Command::kConvert;
  // "-" is standard input.
  std::vector<std::string> files;
  std::string from;
  std::string encoding;
  std::string to;
  std::vector<std::string> targets;
  std::string image;
  std::string profile;
  std::string source_profile;
  std::string name;
  std::string name_space;
  std::string queue;
  // Each is KEY=VALUE.
  std::vector<std::string> labels;
  bool strict = false;
  std::vector<std::string> allow;
  // What follows "--", if that is a submit command's line. `files` is then empty.
  std::vector<std::string> submit_command;
  std::string submit_dir;
  std::vector<std::string> includes;
  // Each is CLAIM:PATH.
  std::vector<std::string> volumes;
  std::vector<std::string> config_paths;
  config::Policy policy;
  // Whether `files` are held to the policy.
  bool team = false;
  Limits limits;
  ServerAccess server;
  std::string output_dir;
  bool force = false;
  bool detach = false;
  // "job", "config" or "api".
  std::string schema;
  bool json = false;
  // "auto", "always" or "never".
  std::string color = "auto";
};

// An exit code means that help, the version or a usage error has been printed.
std::variant<Options, ExitCode> ParseOptions(int argc, const char* const* argv);

}  // namespace jobglot::cli

#endif  // JOBGLOT_CLIENTS_CLI_OPTIONS_H_
