// Follows a script without running it, and tells which commands it would run where. The reading is
// rough, so it serves to warn and to choose helpers, and never to change the script.
#ifndef JOBGLOT_TRANSLATORS_SHELL_SCANNER_H_
#define JOBGLOT_TRANSLATORS_SHELL_SCANNER_H_

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "translators/shell/parser.h"
#include "translators/shell/scope.h"
#include "translators/shell/word_list.h"
#include "translators/shell/words.h"

namespace jobglot::shell {

// One program's call. A wrapper, such as `srun -n2` or `time`, is a command of its own, which has
// the redirections and comes before the command that it starts.
struct Command {
  // The program without its folder. Empty if there are only assignments or redirections.
  absl::string_view name;
  // From the program on.
  absl::Span<const Word> words;
  absl::Span<const Word> assignments;
  absl::Span<const Word> inputs;
  absl::Span<const Word> outputs;
  const Word* document = nullptr;
  Folders folders;
  int line = 0;
  // A launcher starts it, perhaps on other nodes.
  bool in_task = false;
  // It runs in a container that the script starts, which has paths of its own.
  bool in_container = false;
  // How many conditions must hold for it to run. A test that a file exists is not counted.
  int conditions = 0;
  // The word that names a shell script which it runs or sources, and which the scan cannot see.
  const Word* unseen_script = nullptr;

  absl::Span<const Word> arguments() const { return words.subspan(words.empty() ? 0 : 1); }
};

struct Script {
  absl::string_view text;
  Syntax syntax = Syntax::kPosix;
  std::vector<std::string> arguments;
  Environment environment = [](absl::string_view /*name*/) { return std::nullopt; };
  // Where it starts, as a resolved path.
  std::string folder;
  // The content of files that it will find, by resolved path. Shell scripts among them are scanned
  // where they are called, or else at the end, with line 0.
  std::map<std::string, absl::string_view> files;
};

struct ScanResult {
  std::vector<UnsetVariable> unset_variables;
  // It sources a file that cannot be seen, and which may set any variable.
  bool sources_unseen_file = false;
  // The scan's work is limited to a multiple of the script's size. If it had to stop, the last
  // line that it has read.
  std::optional<int> stopped_at;
};

// The syntax of the script's interpreter, or nothing if that is not a shell.
std::optional<Syntax> SyntaxOf(absl::string_view script);

// The interpreter's name, without its folder or `env`.
std::string LanguageOf(absl::string_view script);

// The commands that set up an environment of packages.
inline constexpr WordList kEnvironmentManagers = "conda mamba micromamba spack workon";

// Whether the file only sets up an environment of Python's, Conda's or the like.
bool IsActivationScript(absl::string_view path);

// A word's source points into the script's text or one of its files, and all else that `visit` gets
// is valid only during the call.
ScanResult Scan(const Script& script, absl::FunctionRef<void(const Command&)> visit);

}  // namespace jobglot::shell

#endif  // JOBGLOT_TRANSLATORS_SHELL_SCANNER_H_
