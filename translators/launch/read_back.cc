#include "translators/launch/read_back.h"

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "translators/core/encoding.h"
#include "translators/core/job_fields.h"
#include "translators/launch/differences.h"
#include "translators/launch/env_vars.h"
#include "translators/launch/exit_rules.h"
#include "translators/launch/notes_mark.h"
#include "translators/launch/probes.h"
#include "translators/launch/read_command.h"
#include "translators/launch/shell_text.h"
#include "translators/shell/blocks.h"
#include "translators/shell/container_call.h"

namespace jobglot::launch {
namespace {

int32_t FromOctal(absl::string_view digits) {
  int32_t value = 0;
  for (const char digit : digits.substr(0, 8)) value = value * 8 + (digit - '0');
  return value;
}

int32_t CountIn(const Word& word) {
  int32_t count = 0;
  return absl::SimpleAtoi(word.Text(), &count) ? count : 0;
}

// The path in "${variable}/path".
std::string PathAfterVariable(const Word& word) {
  return word.pieces().size() == 2 ? word.pieces()[1].text.substr(1) : "";
}

// Blocks state nothing of the job that its statements do not.
std::string WithoutBlocks(absl::string_view text) {
  std::string rest;
  for (const shell::Block& block : shell::FindBlocks(text)) {
    const size_t start = block.whole.data() - text.data();
    absl::StrAppend(&rest, text.substr(0, start));
    text.remove_prefix(start + block.whole.size());
  }
  return absl::StrCat(rest, text);
}

class Lifter {
 public:
  std::optional<Lifted> Lift(const std::vector<Statement>& statements) && {
    for (const Statement& statement : statements) {
      statement.words.empty() ? ReadNote(statement.note) : ReadStatement(statement);
    }
    if (job_.groups().empty() || !valid_) return std::nullopt;
    EndGroup();
    for (auto& [name, map] : config_maps_) {
      map.set_name(name);
      *job_.add_config_maps() = std::move(map);
    }
    return std::move(lifted_);
  }

 private:
  using Words = absl::Span<const Word>;

  v1::TaskGroup& Group() {
    return job_.groups().empty() ? *job_.add_groups() : *job_.mutable_groups()->rbegin();
  }

  // Until now, mounts have named their volumes' variables.
  void EndGroup() {
    for (auto* containers : {Group().mutable_init_containers(), Group().mutable_containers()}) {
      for (v1::Container& container : *containers) {
        for (v1::Mount& mount : *container.mutable_mounts()) {
          mount.set_volume(volume_names_[mount.volume()]);
        }
      }
    }
    volume_names_.clear();
    container_ = nullptr;
    volume_ = nullptr;
  }

  void ReadNote(const Note& note) {
    const absl::string_view kind = note.kind();
    if (kind == "written_for") {
      job_.set_written_for(Checked(note.Get(kind)));
    } else if (kind == "retries") {
      if (note.Has("in_place")) job_.mutable_retries()->set_in_place(true);
      if (!note.Has("scope")) return;
      job_.mutable_retries()->set_scope(note.Get("scope") == "job" ? v1::RETRY_SCOPE_JOB
                                                                   : v1::RETRY_SCOPE_ELEMENT);
    } else if (kind == "group") {
      if (!job_.groups().empty()) EndGroup();
      job_.add_groups()->set_name(Checked(note.Get(kind)));
      Group().set_auxiliary(note.Has("auxiliary"));
    } else if (kind == "container" || kind == "init" || kind == "sidecar") {
      container_ = kind == "container" ? Group().add_containers() : Group().add_init_containers();
      container_->set_name(Checked(note.Get(kind)));
      container_->set_sidecar(kind == "sidecar");
      container_->set_expand_references(note.Has("expand_references"));
      listed_.clear();
    } else if (kind == "variables_from" && container_ != nullptr) {
      ReadSource(note);
      config_maps_[note.Get("config_map")];
    }
  }

  void ReadStatement(const Statement& statement) {
    Words words = statement.words;
    if (words[0].Text() == "[[") {
      while (!words.empty() && words[0].Text() != "]]") words.remove_prefix(1);
      words.remove_prefix(std::min<size_t>(2, words.size()));
    }
    ReadRepeats(words);
    if (words.empty()) return;
    const std::string verb = words[0].Text();
    const Note& note = statement.note;
    if (note.kind() == "volume") {
      ReadVolume(words, note);
    } else if (verb == "on_exit") {
      v1::ExitRule& rule = *job_.mutable_retries()->add_exit_rules() = ReadExitRule(words);
      rule.set_container(Checked(note.Get("rule_for")));
    } else if (verb == "supervise" && words.size() == 4) {
      ReadSupervisor(words);
    } else if (volume_ != nullptr && (verb == "put_file" || verb == "install")) {
      ReadFile(words, note);
    } else if (verb == "mkdir" && words.size() > 2 && words[2].pieces().size() == 1) {
      if (volume_ != nullptr && volume_->has_host()) volume_->mutable_host()->set_create(true);
    } else if (container_ != nullptr) {
      ReadInContainer(verb, words, statement);
    }
  }

  // Consumes the call of a loop. Within the last word, it stands in a command for another shell.
  void ReadRepeats(Words& words) {
    if (words.empty()) return;
    if (const std::string last = words.back().Text(); absl::StartsWith(last, "<<<")) {
      const std::vector<Statement> inner = SplitStatements(last.substr(last.rfind(';') + 1));
      Words inner_words = inner.empty() ? Words() : inner[0].words;
      ConsumeLoop(inner_words);
      words = {};
    }
    ConsumeLoop(words);
  }

  void ConsumeLoop(Words& words) {
    if (words.size() > 2 && (words[0].Text() == "retry" || words[0].Text() == "retry_by_rules")) {
      job_.mutable_retries()->set_limit(CountIn(words[1]));
      words.remove_prefix(2);
    } else if (words.size() > 1 && words[0].Text() == "forever") {
      job_.set_kind(v1::JOB_KIND_SERVICE);
      words.remove_prefix(1);
    }
  }

  void ReadSupervisor(Words words) {
    if (const int32_t grace = CountIn(words[1]); grace != kUsualGraceSeconds) {
      Group().mutable_termination_grace()->set_seconds(grace);
    }
    if (words[3].Text() == "always") job_.set_kind(v1::JOB_KIND_SERVICE);
    if (CountIn(words[3]) > 0) job_.mutable_retries()->set_limit(CountIn(words[3]));
  }

  void ReadInContainer(const std::string& verb, Words words, const Statement& statement) {
    const std::string list_opening = absl::StrCat(kListedVariables, "+=(");
    if (verb == "export" && words.size() == 2) {
      exports_.push_back({words[1], statement.note, false});
    } else if (absl::StartsWith(verb, list_opening) && absl::EndsWith(verb, ")")) {
      exports_.push_back(
          {WithoutLastByte(words[0].After(list_opening.size())), statement.note, true});
    } else if (verb == "export_files") {
      ReadSource(statement.note);
    } else if (verb == "cd" && words.size() > 2) {
      container_->set_working_directory(Checked(words[2].Text()));
    } else if (verb == "probe") {
      valid_ &= ReadProbe(words, *container_);
    } else if (verb == "exec" || verb == "piped" || verb == "in_image" || verb == "in_pyxis") {
      ReadCommand(statement, statement.words.size() - words.size() + 1);
    }
  }

  static Word WithoutLastByte(const Word& word) {
    Word shorter;
    for (const Word::Piece& piece : word.pieces()) {
      const absl::string_view text = piece.text;
      if (piece.expands) {
        shorter.Expansion(text);
      } else {
        shorter.Literal(&piece == &word.pieces().back() ? text.substr(0, text.size() - 1) : text);
      }
    }
    return shorter;
  }

  void ReadSource(const Note& note) {
    v1::EnvSource& source = *container_->add_env_from();
    note.Has("secret") ? source.set_secret(Checked(note.Get("secret")))
                       : source.set_config_map(Checked(note.Get("config_map")));
    source.set_prefix(Checked(note.Get("prefix")));
    source.set_optional(note.Has("optional"));
    exports_.push_back({Word(), note, false});
  }

  // Only the command tells the runtime, and so which prefix the exported names have.
  void ReadCommand(const Statement& statement, size_t first) {
    const Command command = ParseCommand(statement, first, *container_);
    if (command.runtime != Runtime::kNone) lifted_.runtime = command.runtime;
    prefix_ = ExportPrefixOf(command.runtime);
    std::string source;
    for (const Export& each : std::exchange(exports_, {})) {
      if (each.note.kind() == "variables_from") {
        source = each.note.Get("config_map");
      } else {
        ReadVariable(each, source);
      }
    }
    for (const Word& word : command.program) container_->add_command(TextOf(word));
    for (const Word& word : command.args) container_->add_args(TextOf(word));
    container_ = nullptr;
  }

  struct Export {
    // NAME=VALUE.
    Word assignment;
    Note note;
    bool listed;
  };

  void ReadVariable(const Export& each, const std::string& source) {
    const std::string text = each.assignment.Text();
    const absl::string_view name = absl::string_view(text).substr(0, text.find('='));
    const Word value = each.assignment.After(name.size() + 1);
    const Note& note = each.note;
    if (each.listed) listed_.emplace_back(name);
    if (note.kind() == "key") {
      (*config_maps_[source].mutable_data())[Checked(note.Get("key"))] = Checked(value.Text());
      return;
    }
    v1::EnvVar& variable = *container_->add_env();
    variable.set_name(Checked(each.listed ? name : absl::StripPrefix(name, prefix_)));
    v1::Fact fact = v1::FACT_UNSPECIFIED;
    if (v1::Fact_Parse("FACT_" + absl::AsciiStrToUpper(note.Get("fact")), &fact)) {
      variable.set_fact(fact);
      if (fact == v1::FACT_NAMESPACE && value.Text() != "default") {
        job_.set_namespace_(Checked(value.Text()));
      }
    } else if (note.kind() == "secret" || note.kind() == "config_map") {
      v1::KeyReference& key =
          note.kind() == "secret" ? *variable.mutable_secret() : *variable.mutable_config_map();
      key.set_name(Checked(note.Get(note.kind())));
      key.set_key(Checked(note.Get("key")));
      key.set_optional(note.Has("optional"));
      if (value.is_literal()) {
        (*config_maps_[key.name()].mutable_data())[key.key()] = Checked(value.Text());
      }
    } else if (note.kind() != "no_value") {
      variable.set_value(TextOf(value));
    }
  }

  // The name of the container's variable that an expansion gives.
  std::string NameIn(absl::string_view expansion) const {
    absl::ConsumePrefix(&expansion, "${");
    if (absl::ConsumePrefix(&expansion, absl::StrCat(kListedVariables, "["))) {
      size_t index = 0;
      const bool known = absl::SimpleAtoi(expansion.substr(0, expansion.find(']')), &index) &&
                         index < listed_.size();
      return known ? listed_[index] : "";
    }
    absl::ConsumePrefix(&expansion, prefix_);
    return std::string(expansion.substr(0, expansion.find_first_of("-}")));
  }

  std::string TextOf(const Word& word) {
    if (!container_->expand_references()) return Checked(word.Text());
    Word named;
    for (const Word::Piece& piece : word.pieces()) {
      piece.expands ? named.Expansion(NameIn(piece.text)) : named.Literal(piece.text);
    }
    return Checked(ToReferences(named));
  }

  void ReadVolume(Words words, const Note& note) {
    volume_ = Group().add_volumes();
    volume_->set_name(Checked(note.Get("volume")));
    const std::string first = words[0].Text();
    const size_t equals = first.find('=');
    volume_names_[words.size() > 1 ? words[1].Text() : first.substr(0, equals)] = volume_->name();
    files_ = nullptr;
    if (note.Has("host")) {
      volume_->mutable_host()->set_path(Checked(first.substr(equals + 1)));
    } else if (note.Has("claim")) {
      volume_->mutable_claim()->set_name(Checked(note.Get("claim")));
      volume_->mutable_claim()->set_read_only(note.Has("read_only"));
    } else if (note.Has("scratch")) {
      volume_->mutable_scratch()->set_in_memory(words.size() > 2);
    } else if (note.Has("secret") || note.Has("config_map")) {
      const bool secret = note.Has("secret");
      files_ = secret ? volume_->mutable_secret() : volume_->mutable_config_map();
      files_->set_name(Checked(note.Get(secret ? "secret" : "config_map")));
      files_->set_optional(note.Has("optional"));
      if (note.Has("mode")) files_->set_mode(FromOctal(note.Get("mode")));
      if (!secret && !note.Has("outside")) config_maps_[files_->name()];
    }
  }

  // "put_file PATH MODE CONTENT [base64]" or "install -D -m MODE SOURCE PATH || exit".
  void ReadFile(Words words, const Note& note) {
    const bool copied = words[0].Text() == "install";
    if (files_ == nullptr || words.size() < (copied ? 6 : 4)) return;
    const std::string path = Checked(PathAfterVariable(words[copied ? 5 : 1]));
    const std::string key = note.Has("item") ? Checked(note.Get("item")) : path;
    if (note.Has("item")) {
      v1::FileItem& item = *files_->add_items();
      item.set_key(key);
      item.set_path(path);
      if (note.Has("own_mode")) item.set_mode(FromOctal(words[copied ? 3 : 2].Text()));
    }
    if (copied) return;
    std::string content = words[3].Text();
    const bool encoded = words.size() > 4;
    if (encoded) valid_ &= absl::Base64Unescape(words[3].Text(), &content);
    v1::ConfigMap& map = config_maps_[files_->name()];
    if (encoded && !note.Has("text")) {
      (*map.mutable_binary_data())[key] = std::move(content);
    } else {
      (*map.mutable_data())[key] = Checked(content);
    }
  }

  // Escapes can spell bytes that a Job's strings may not hold.
  std::string Checked(absl::string_view text) {
    if (IsUtf8(text)) return std::string(text);
    valid_ = false;
    return "";
  }

  Lifted lifted_;
  v1::Job& job_ = lifted_.job;
  bool valid_ = true;
  std::map<std::string, v1::ConfigMap> config_maps_;
  absl::flat_hash_map<std::string, std::string> volume_names_;
  v1::Volume* volume_ = nullptr;
  v1::FilesVolume* files_ = nullptr;
  // The container whose command is still to come.
  v1::Container* container_ = nullptr;
  std::vector<Export> exports_;
  std::vector<std::string> listed_;
  absl::string_view prefix_;
};

}  // namespace

std::optional<Lifted> Lift(absl::string_view script) {
  const std::optional<absl::string_view> statements = StatementsOf(script);
  if (!statements) return std::nullopt;
  return Lifter().Lift(SplitStatements(WithoutBlocks(*statements)));
}

void LiftCommandLines(v1::Job& job) {
  ForEachMutableContainer(job, [](v1::Container& container, ContainerId /*id*/) {
    const bool expand_references = container.expand_references();
    shell::LiftCommandLine(container);
    container.set_expand_references(expand_references);
  });
}

void Merge(const v1::Job& lifted, v1::Job& job) {
  if (lifted.kind() != v1::JOB_KIND_UNSPECIFIED) job.set_kind(lifted.kind());
  if (!lifted.namespace_().empty()) job.set_namespace_(lifted.namespace_());
  if (lifted.has_retries()) job.mutable_retries()->MergeFrom(lifted.retries());
  *job.mutable_config_maps() = lifted.config_maps();
  for (int i = 0; i < lifted.groups_size(); ++i) {
    v1::TaskGroup& group = *job.mutable_groups(i);
    v1::Container first = group.containers().empty() ? v1::Container() : group.containers(0);
    first.clear_name();
    first.clear_script();
    group.clear_containers();
    group.MergeFrom(lifted.groups(i));
    if (group.containers().empty()) continue;
    first.MergeFrom(group.containers(0));
    *group.mutable_containers(0) = std::move(first);
  }
}

}  // namespace jobglot::launch
