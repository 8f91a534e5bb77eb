#include "translators/launch/read_command.h"

#include <initializer_list>
#include <string>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "translators/core/encoding.h"
#include "translators/launch/env_vars.h"
#include "translators/launch/runtime.h"

namespace jobglot::launch {
namespace {

class CommandParser {
 public:
  CommandParser(const Statement& statement, size_t first, v1::Container& container)
      : statement_(statement), next_(first), container_(container) {}

  Command Parse() && {
    if (!ParseApptainer() && !ParsePodman() && !ParsePyxis()) {
      Skip({"--"});
      Skip({kEnterPod});
    }
    Skip({"env", absl::StrCat("${", kListedVariables, "[@]}")});
    if (command_.runtime != Runtime::kNone) {
      Skip({kRunscript});
      Skip({"/bin/sh", "/etc/rc"});
    }
    const size_t start = next_;
    const bool on_node = command_.runtime == Runtime::kNone;
    while (More() && (!statement_.starts_line[next_] || (on_node && next_ == start))) {
      command_.program.push_back(statement_.words[next_++]);
    }
    while (More()) command_.args.push_back(statement_.words[next_++]);
    return std::move(command_);
  }

 private:
  bool More() const { return next_ < statement_.words.size(); }

  std::string Peek(size_t ahead = 0) const {
    if (next_ + ahead >= statement_.words.size()) return "";
    const std::string text = statement_.words[next_ + ahead].Text();
    return IsUtf8(text) ? text : "";
  }

  std::string Next() {
    std::string text = Peek();
    if (More()) ++next_;
    return text;
  }

  // Consumes all of these words or none.
  bool Skip(std::initializer_list<absl::string_view> words) {
    size_t count = 0;
    for (const absl::string_view word : words) {
      if (Peek(count++) != word) return false;
    }
    next_ += count;
    return true;
  }

  void SkipLine() {
    do {
      Next();
    } while (More() && !statement_.starts_line[next_]);
  }

  bool ParseApptainer() {
    const bool singularity = Peek() == "singularity";
    // Stored scripts may call it without the helper.
    const bool is_ours = statement_.words[next_ - 1].Text() == "in_image" || Peek(2) == "--compat";
    if ((!singularity && Peek() != "apptainer") || !is_ours) return false;
    command_.runtime = singularity ? Runtime::kSingularity : Runtime::kApptainer;
    SkipLine();
    ParseOptionLines();
    container_.set_image(ImageFrom(command_.runtime, Next()));
    return true;
  }

  bool ParsePodman() {
    if (!Skip({"podman", "run", "--rm", "--name=${HOSTNAME}-$$-${FUNCNAME[0]}", "--network=host",
               "--http-proxy=false"})) {
      return false;
    }
    command_.runtime = Runtime::kPodman;
    if (Skip({"--pull=always"})) container_.set_pull_policy(v1::PULL_POLICY_ALWAYS);
    if (Skip({"--pull=missing"})) container_.set_pull_policy(v1::PULL_POLICY_IF_NOT_PRESENT);
    if (Skip({"--pull=never"})) container_.set_pull_policy(v1::PULL_POLICY_NEVER);
    while (More() && !statement_.starts_line[next_]) Next();
    ParseOptionLines();
    container_.set_image(Next());
    return true;
  }

  bool ParsePyxis() {
    const size_t start = next_;
    SkipLine();
    const std::string option = Peek();
    absl::string_view image = option;
    if (!absl::ConsumePrefix(&image, "--container-image=") || Peek(1) != "--container-writable") {
      next_ = start;
      return false;
    }
    command_.runtime = Runtime::kPyxis;
    container_.set_image(ImageFrom(Runtime::kPyxis, image));
    SkipLine();
    ParseOptionLines();
    return true;
  }

  // Up to the image, or to "--" and that too.
  void ParseOptionLines() {
    while (More() && !Skip({"--"})) {
      const std::string option = Peek();
      absl::string_view value = option;
      if (!absl::StartsWith(option, "--") && !absl::StartsWith(option, "${")) return;
      if (option == "--pwd" || option == "--workdir") {
        container_.set_working_directory(Peek(1));
      } else if (absl::ConsumePrefix(&value, "--container-workdir=")) {
        container_.set_working_directory(std::string(value));
      } else if (option == "--mount") {
        ParseMount(Peek(1));
      } else if (absl::ConsumePrefix(&value, "--container-mounts=")) {
        const bool read_only = absl::ConsumeSuffix(&value, ":ro");
        AddMount(value, ":", read_only);
      }
      SkipLine();
    }
  }

  void ParseMount(absl::string_view fields) {
    const bool read_only = absl::ConsumeSuffix(&fields, ",readonly");
    if (!read_only) absl::ConsumeSuffix(&fields, ",ro");
    const bool quoted = absl::ConsumeSuffix(&fields, "\"");
    AddMount(fields, quoted ? "\",\"dst=" : ",dst=", read_only);
  }

  // `text` ends in "${variable}", a path below it, the separator and the target.
  void AddMount(absl::string_view text, absl::string_view separator, bool read_only) {
    const size_t opening = text.find("${");
    const size_t closing = text.find('}', opening);
    const size_t middle = text.find(separator, closing);
    if (middle == absl::string_view::npos) return;
    v1::Mount& mount = *container_.add_mounts();
    mount.set_volume(std::string(text.substr(opening + 2, closing - opening - 2)));
    mount.set_sub_path(
        std::string(absl::StripPrefix(text.substr(closing + 1, middle - closing - 1), "/")));
    mount.set_path(std::string(text.substr(middle + separator.size())));
    mount.set_read_only(read_only);
  }

  const Statement& statement_;
  size_t next_;
  v1::Container& container_;
  Command command_;
};

}  // namespace

Command ParseCommand(const Statement& statement, size_t first, v1::Container& container) {
  return CommandParser(statement, first, container).Parse();
}

}  // namespace jobglot::launch
