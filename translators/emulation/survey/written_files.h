// Tells a script's results from the files that it writes only for its own use.
#ifndef JOBGLOT_TRANSLATORS_EMULATION_SURVEY_WRITTEN_FILES_H_
#define JOBGLOT_TRANSLATORS_EMULATION_SURVEY_WRITTEN_FILES_H_

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"
#include "translators/shell/file_uses.h"

namespace jobglot::emulation {

struct WrittenFile {
  // Resolved.
  std::string path;
  shell::Use use;
  // For messages.
  std::string shown;
  int line = 0;
  // Counts the commands. What a command writes, it does not itself read back.
  int command = 0;
  // How many conditions must hold for it to be written.
  int conditions = 0;
  bool in_task = false;
  bool in_container = false;
  // It holds text from the script itself, rather than a program's output.
  bool is_text = false;
  // A later command names it.
  bool is_named = false;
  // A later command takes it as an input.
  bool is_read_back = false;
  // It is kept elsewhere or removed, or is only a folder for other files.
  bool is_settled = false;
  // It is written on one node and used on another.
  bool crosses_nodes = false;
};

// All paths are resolved, and may hold wildcards. Calls must follow the script's order.
class WrittenFiles {
 public:
  explicit WrittenFiles(bool several_nodes) : several_nodes_(several_nodes) {}

  void Write(WrittenFile file);

  // A command names the path as an argument or an input, or only looks at it.
  void Read(absl::string_view path, int command, bool in_task, bool only_inspects);

  // All at and below the path is copied to another place.
  void Settle(absl::string_view path);

  // It is removed if so many conditions hold. A result that is removed only after a failure stays
  // a result.
  void Remove(absl::string_view path, int conditions);

  // The manager writes a log into this folder, so making the folder says nothing of results.
  void HoldsLogs(absl::string_view folder);

  // Those that are not settled, or are needed on another node; in the script's order.
  std::vector<const WrittenFile*> Remaining() const;

 private:
  // The files at or below `path`.
  void ForEachWithin(absl::string_view path, absl::FunctionRef<void(WrittenFile&)> visit);
  // The folders above `path`.
  void ForEachAbove(absl::string_view path, absl::FunctionRef<void(WrittenFile&)> visit);

  bool several_nodes_;
  std::map<std::string, WrittenFile, std::less<>> files_;
  std::vector<std::string> log_folders_;
};

}  // namespace jobglot::emulation

#endif  // JOBGLOT_TRANSLATORS_EMULATION_SURVEY_WRITTEN_FILES_H_
