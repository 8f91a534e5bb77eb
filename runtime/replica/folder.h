// A replica's private folder. Only the job's user can enter it. It holds:
//
//   socket   where commands reach the runtime
//   bin/     a link to the runtime for each command
//   init     shell text that keeps the commands within reach when PATH is reset
//   hosts    mpirun's host file, under `jobglot-run batch`
//   node     the node's name and address, for `hostname`
//   script   the job's script
#ifndef JOBGLOT_RUNTIME_REPLICA_FOLDER_H_
#define JOBGLOT_RUNTIME_REPLICA_FOLDER_H_

#include <string>
#include <string_view>

#include "runtime/base/environment.h"
#include "runtime/base/system.h"
#include "runtime/base/text.h"

namespace jobglot::run {

// A path by which other processes can start this program.
std::string ProgramPath();

class Folder {
 public:
  ~Folder();

  // The name comes from `seed` unless that is taken. mpirun hands the first node's PATH to all
  // ranks, so it had best be the same on every node.
  bool Create(std::string_view seed, std::string& error);
  // Links the commands, and sets PATH and BASH_ENV in `environment`. `module`, `ml` and `hostname`
  // are added where the image lacks them.
  bool Provide(const Words& launchers, bool replace_hostname, Environment& environment,
               std::string& error) const;
  // Writes the script, and gives the command that runs it as its first line says.
  bool WriteScript(std::string_view script, const Environment& environment, Words& command,
                   std::string& error) const;

  const std::string& path() const { return path_; }
  std::string PathOf(std::string_view name) const { return Cat({path_, "/", name}); }
  const Fd& listener() const { return listener_; }

 private:
  bool CreateIn(std::string_view parent, std::string_view seed, bool must_allow_programs);

  std::string path_;
  Fd listener_;
};

}  // namespace jobglot::run

#endif  // JOBGLOT_RUNTIME_REPLICA_FOLDER_H_
