// Finds the commands that a script's own shell runs. Any text is taken, and none is an error.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_ENVIRONMENT_SHELL_SCANNER_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_ENVIRONMENT_SHELL_SCANNER_H_

#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/string_view.h"
#include "translators/backends/slurm/environment/script_lines.h"

namespace jobglot::slurm {

// Whether the word after this one is a command too, as after "if" or "nohup".
bool LeadsToCommand(absl::string_view word);

// Follows quotes, substitutions, arithmetic, arrays, case patterns and here-documents from line to
// line. The lines must outlive it.
class ShellScanner {
 public:
  // Fills in the next line's text, commands and owner.
  ScriptLine Scan(absl::string_view whole);

  // Whether the next line starts a line of quoted text or of a here-document.
  bool InText() const;

 private:
  // What stands between an opening mark and `closer`.
  struct Frame {
    char closer = '\0';
    bool is_code = false;
    bool expects_command = true;
    bool in_word = false;
    bool in_pattern = false;
    absl::string_view command;
  };

  void Open(char closer, bool is_code);
  void EndCommand();
  bool ScanOpening();
  void ScanText();
  void ScanCode();
  void ScanParenthesis();
  void ScanRedirection();
  void ScanWord();
  void TakeCommand(absl::string_view word);
  absl::string_view Take(size_t size);

  std::vector<Frame> frames_ = {Frame{.is_code = true}};
  absl::flat_hash_set<absl::string_view> functions_;
  // The line that ends the here-document which comes next.
  absl::string_view document_end_;
  bool continued_ = false;
  ScriptLine line_;
  absl::string_view rest_;
};

}  // namespace jobglot::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_ENVIRONMENT_SHELL_SCANNER_H_
