#include "translators/backends/kubernetes/kinds/waiting.h"

#include <cstdint>
#include <string>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "jobglot/v1/job.pb.h"
#include "translators/shell/quoting.h"
#include "translators/shell/scanner.h"
#include "translators/shell/words.h"

namespace jobglot::kubernetes {
namespace {

enum class Effect : uint8_t { kNothing, kWaits, kPrints, kWorks };

constexpr shell::WordList kShellOnly = "sh bash exec env sudo set trap exit true : cd export";
// These prepare or start sshd, if their words name it or one of its files.
constexpr shell::WordList kSshPrograms =
    "apt apt-get cat chmod chown cp dnf echo grep ln mkdir sed service ssh-keygen sshd touch yum";

bool NamesSsh(absl::Span<const shell::Word> words) {
  return absl::c_any_of(
      words, [](const shell::Word& word) { return absl::StrContains(word.value, "ssh"); });
}

Effect EffectOf(const shell::Command& command) {
  const absl::string_view name = command.name;
  const bool is_about_ssh = NamesSsh(command.words) || NamesSsh(command.outputs);
  if (name == "ssh" && absl::StrContains(command.words[0].value, "init.d")) return Effect::kWaits;
  if (is_about_ssh && shell::IsAmong(name, kSshPrograms)) return Effect::kWaits;
  const bool writes = absl::c_any_of(command.outputs, [](const shell::Word& file) {
    return !absl::StartsWith(file.value, "/dev/");
  });
  if (writes || command.unseen_script != nullptr) return Effect::kWorks;
  if (shell::IsAmong(name, "sleep wait") ||
      (name == "tail" && command.words.back().value == "/dev/null"))
    return Effect::kWaits;
  if (name == "echo") return Effect::kPrints;
  return name.empty() || shell::IsAmong(name, kShellOnly) ? Effect::kNothing : Effect::kWorks;
}

}  // namespace

bool OnlyWaits(const v1::Container& container) {
  std::string text = container.script();
  if (!text.empty() && shell::SyntaxOf(text) != shell::Syntax::kPosix) return false;
  if (text.empty()) {
    text = absl::StrCat(shell::QuoteWords(container.command()), " ",
                        shell::QuoteWords(container.args()));
  }
  // What it prints after its last wait would be lost.
  Effect last = Effect::kNothing;
  const shell::ScanResult scan = shell::Scan({.text = text}, [&](const shell::Command& command) {
    const Effect effect = EffectOf(command);
    if (last != Effect::kWorks && effect != Effect::kNothing) last = effect;
  });
  return last == Effect::kWaits && !scan.stopped_at;
}

}  // namespace jobglot::kubernetes
