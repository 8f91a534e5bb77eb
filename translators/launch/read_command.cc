// ParseCommand of container_runtime.h.

#include <initializer_list>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "translators/launch/container_runtime.h"
#include "translators/launch/env_vars.h"

namespace jobglot::launch {
namespace {

std::string TextAt(absl::Span<const Word> words, size_t index) {
  return index < words.size() ? words[index].Text() : "";
}

// Removes the expected words from the start of `words`, if all of them are there.
bool ConsumeWords(absl::Span<const Word>& words,
                  std::initializer_list<absl::string_view> expected) {
  size_t count = 0;
  for (const absl::string_view word : expected) {
    if (TextAt(words, count++) != word) return false;
  }
  words.remove_prefix(count);
  return true;
}

// Which runtime the script itself starts. A job's own program may be `podman` or `srun` too, so
// each is known by words that only WriteContainer puts there.
ContainerRuntime RuntimeOf(absl::Span<const Word> first_line, absl::Span<const Word> second_line) {
  const std::string program = TextAt(first_line, 1);
  // Scripts of earlier releases call Apptainer without the helper, and with --compat.
  if (TextAt(first_line, 0) == "in_image" || TextAt(first_line, 3) == "--compat") {
    if (program == "apptainer") return ContainerRuntime::kApptainer;
    if (program == "singularity") return ContainerRuntime::kSingularity;
  }
  if (program == "podman" && TextAt(first_line, 4) == "--name=${HOSTNAME}-$$-${FUNCNAME[0]}") {
    return ContainerRuntime::kPodman;
  }
  const bool is_pyxis = absl::StartsWith(TextAt(second_line, 0), "--container-image=") &&
                        TextAt(second_line, 1) == "--container-writable";
  return is_pyxis ? ContainerRuntime::kPyxis : ContainerRuntime::kNone;
}

// `text` ends in "${variable}", a path below it, the separator and the target.
void AddMount(absl::string_view text, absl::string_view separator, bool read_only,
              v1::Container& container) {
  const size_t opening = text.find("${");
  const size_t closing = text.find('}', opening);
  const size_t middle = text.find(separator, closing);
  if (middle == absl::string_view::npos) return;
  v1::Mount& mount = *container.add_mounts();
  mount.set_volume(std::string(text.substr(opening + 2, closing - opening - 2)));
  mount.set_sub_path(
      std::string(absl::StripPrefix(text.substr(closing + 1, middle - closing - 1), "/")));
  mount.set_path(std::string(text.substr(middle + separator.size())));
  mount.set_read_only(read_only);
}

// Reads a line that holds one of the runtime's options. Returns false for any other line.
bool ReadOptionLine(absl::Span<const Word> line, v1::Container& container) {
  const std::string option = TextAt(line, 0);
  const std::string argument = TextAt(line, 1);
  absl::string_view value = option;
  if (option == "--pwd" || option == "--workdir") {
    container.set_working_directory(argument);
  } else if (option == "--mount") {
    value = argument;
    const bool read_only = absl::ConsumeSuffix(&value, ",readonly");
    if (!read_only) absl::ConsumeSuffix(&value, ",ro");
    const bool quoted = absl::ConsumeSuffix(&value, "\"");
    AddMount(value, quoted ? "\",\"dst=" : ",dst=", read_only, container);
  } else if (absl::ConsumePrefix(&value, "--container-image=")) {
    container.set_image(FromRuntimeImage(ContainerRuntime::kPyxis, value));
  } else if (absl::ConsumePrefix(&value, "--container-workdir=")) {
    container.set_working_directory(std::string(value));
  } else if (absl::ConsumePrefix(&value, "--container-mounts=")) {
    const bool read_only = absl::ConsumeSuffix(&value, ":ro");
    AddMount(value, ":", read_only, container);
  }
  return option != "--" && (absl::StartsWith(option, "--") || absl::StartsWith(option, "${"));
}

}  // namespace

ContainerCommand ParseCommand(absl::Span<const Word> first_line,
                              absl::Span<const std::vector<Word>> lines, v1::Container& container) {
  const auto peek_line = [&] { return lines.empty() ? absl::Span<const Word>() : lines.front(); };
  const ContainerRuntime runtime = RuntimeOf(first_line, peek_line());
  absl::Span<const Word> program = first_line.subspan(1);
  if (runtime == ContainerRuntime::kPodman) {
    constexpr size_t kPullOptionIndex = 7;
    const auto* pull = absl::c_find(kPodmanPulls, " " + TextAt(first_line, kPullOptionIndex));
    if (pull != kPodmanPulls.end()) {
      container.set_pull_policy(static_cast<v1::PullPolicy>(pull - kPodmanPulls.begin()));
    }
  }
  if (runtime != ContainerRuntime::kNone) {
    while (ReadOptionLine(peek_line(), container)) lines.remove_prefix(1);
    program = peek_line();
    if (!lines.empty()) lines.remove_prefix(1);
  }
  ConsumeWords(program, {"--"});
  if (runtime == ContainerRuntime::kNone) {
    ConsumeWords(program, {kEnterPod});
  } else if (runtime != ContainerRuntime::kPyxis && !program.empty()) {
    container.set_image(FromRuntimeImage(runtime, program.front().Text()));
    program.remove_prefix(1);
  }
  ConsumeWords(program, {"env", absl::StrCat("${", kCommandLineVariables, "[@]}")});
  if (runtime != ContainerRuntime::kNone) {
    // These stand in for the image's entrypoint.
    ConsumeWords(program, {kRunscript});
    ConsumeWords(program, {"/bin/sh", "/etc/rc"});
  }
  return {runtime, program, peek_line()};
}

}  // namespace jobglot::launch
