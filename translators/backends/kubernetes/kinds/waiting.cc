#include "translators/backends/kubernetes/kinds/waiting.h"

#include <array>
#include <cstdint>
#include <string>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/shell/quoting.h"
#include "translators/shell/scanner.h"
#include "translators/shell/word_list.h"
#include "translators/shell/words.h"

namespace jobglot::kubernetes {
namespace {

using shell::IsAmong;
using shell::Word;

enum class Effect : uint8_t { kNothing, kPrints, kWaits, kWaitsForEver, kWorks };

constexpr shell::WordList kShellOnly =
    "sh bash exec env sudo nohup set trap exit true : cd export ulimit test [ [[ which";
constexpr shell::WordList kPrinters =
    "echo printf cat grep date hostname id whoami printenv pwd ls nvidia-smi";
constexpr shell::WordList kPackageManagers = "apt apt-get apk dnf yum";
// These change the files that all their operands name, and those that their last one does.
constexpr shell::WordList kChangeAll = "chmod chown mkdir rm touch";
constexpr shell::WordList kChangeLast = "cp install ln sed";

bool Holds(const shell::Command& command, absl::string_view text) {
  return absl::c_any_of(command.words,
                        [&](const Word& word) { return absl::StrContains(word.value, text); });
}

// Whether the file matters only to logging in. Variables that ssh would set matter to the work.
bool IsFileOfSsh(const Word& file) {
  static constexpr auto kParts =
      std::to_array<absl::string_view>({"/dev/fd/", "/dev/null", "/dev/std", "/dev/tty", "/etc/ssh",
                                        "/.ssh", "/run/sshd", "/pam.d/sshd", "/nologin"});
  return !absl::EndsWith(file.value, "/environment") && !absl::EndsWith(file.value, "/rc") &&
         absl::c_any_of(kParts, [&](auto part) { return absl::StrContains(file.value, part); });
}

bool StartsSshd(const shell::Command& command) {
  if (command.words.empty()) return false;
  const auto names_sshd = [](const Word& word) {
    return shell::FileNameOf(word.value) == "sshd" || absl::EndsWith(word.source, " sshd)");
  };
  return names_sshd(command.words[0]) || absl::EndsWith(command.words[0].value, "init.d/ssh") ||
         (command.name == "service" && Holds(command, "ssh")) ||
         (IsAmong(command.name, "exec tini dumb-init") &&
          absl::c_any_of(command.words, names_sshd));
}

bool PreparesSshd(const shell::Command& command) {
  if (IsAmong(command.name, kPackageManagers)) {
    return absl::c_all_of(command.arguments(), [](const Word& word) {
      return absl::StartsWith(word.value, "-") || absl::StartsWith(word.value, "openssh") ||
             IsAmong(word.value, "add clean install ssh update");
    });
  }
  if (IsAmong(command.name, kChangeLast)) return IsFileOfSsh(command.words.back());
  if (!IsAmong(command.name, kChangeAll)) return command.name == "ssh-keygen";
  return IsFileOfSsh(command.words.back()) &&
         absl::c_all_of(command.arguments(), [](const Word& word) {
           return !absl::StrContains(word.value, '/') || IsFileOfSsh(word);
         });
}

// Nobody means a job to sleep for a day before it ends.
bool IsEndlessSleep(absl::string_view time) {
  constexpr double kDay = 86400;
  double seconds = 0;
  return absl::EndsWith(time, "d") || (absl::SimpleAtod(time, &seconds) && seconds >= kDay);
}

Effect EffectOf(const shell::Command& command) {
  const absl::string_view name = command.name;
  if (StartsSshd(command)) {
    if (Holds(command, "SetEnv")) return Effect::kWorks;
    return Holds(command, "-D") || Holds(command, "-eD") ? Effect::kWaitsForEver : Effect::kWaits;
  }
  if (!absl::c_all_of(command.outputs, IsFileOfSsh) || command.unseen_script != nullptr)
    return Effect::kWorks;
  if (name == "tail" && (Holds(command, "-f") || Holds(command, "-F")))
    return Effect::kWaitsForEver;
  if (name == "sleep" && IsEndlessSleep(command.words.back().value)) return Effect::kWaitsForEver;
  // Without -v, it runs the program.
  if (name == "command") return Holds(command, "-v") ? Effect::kNothing : Effect::kWorks;
  if (IsAmong(name, "sleep wait")) return Effect::kWaits;
  if (IsAmong(name, kPrinters)) return Effect::kPrints;
  return name.empty() || IsAmong(name, kShellOnly) || PreparesSshd(command) ? Effect::kNothing
                                                                            : Effect::kWorks;
}

}  // namespace

std::string ShellTextOf(const v1::Container& container) {
  const std::string& script = container.script();
  if (!script.empty()) return shell::SyntaxOf(script) == shell::Syntax::kPosix ? script : "";
  return absl::StrCat(shell::QuoteWords(container.command()), " ",
                      shell::QuoteWords(container.args()));
}

Conduct ConductOf(const v1::Container& container) {
  const std::string text = ShellTextOf(container);
  const bool loops =
      (absl::StrContains(text, "while true") || absl::StrContains(text, "while :")) &&
      !absl::StrContains(text, "break") && !absl::StrContains(text, "exit");
  Conduct conduct;
  bool works = false;
  // What it prints after its last wait would be lost.
  bool waits_last = false;
  const shell::ScanResult scan = shell::Scan({.text = text}, [&](const shell::Command& command) {
    const Effect effect = EffectOf(command);
    conduct.serves_ssh |= StartsSshd(command);
    works |= effect == Effect::kWorks;
    if (effect == Effect::kWorks) conduct.never_ends = false;
    if (effect == Effect::kWaitsForEver || (effect == Effect::kWaits && loops))
      conduct.never_ends = command.conditions == 0;
    if (effect != Effect::kNothing) waits_last = effect != Effect::kPrints;
  });
  conduct.only_waits = !works && (waits_last || conduct.never_ends) && !scan.stopped_at;
  return conduct;
}

}  // namespace jobglot::kubernetes
