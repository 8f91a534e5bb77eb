#include "translators/launch/read_back.h"

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "translators/core/encoding.h"
#include "translators/core/job_fields.h"
#include "translators/launch/annotations.h"
#include "translators/launch/container_runtime.h"
#include "translators/launch/differences.h"
#include "translators/launch/env_vars.h"
#include "translators/launch/exit_rules.h"
#include "translators/launch/pod_needs.h"
#include "translators/launch/probes.h"
#include "translators/launch/shell_text.h"
#include "translators/shell/blocks.h"
#include "translators/shell/code_lines.h"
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
  return word.pieces().size() == 2 ? std::string(absl::StripPrefix(word.pieces()[1].text, "/"))
                                   : "";
}

// The text without its marked blocks, which hold helpers and none of the job's fields.
std::string WithoutBlocks(absl::string_view text, const std::vector<shell::Block>& blocks) {
  std::string rest;
  for (const shell::Block& block : blocks) {
    const size_t start = block.whole.data() - text.data();
    absl::StrAppend(&rest, text.substr(0, start));
    text.remove_prefix(start + block.whole.size());
  }
  return absl::StrCat(rest, text);
}

bool NamesPod(const shell::Block& block) {
  return block.name == "pod" && absl::StrContains(block.text, "name_pod ");
}

bool HasIndex(const v1::TaskGroup& group) { return IndexInHostName(group) != v1::FACT_UNSPECIFIED; }

class ScriptReader {
 public:
  std::optional<ScriptFields> Read(const std::vector<Statement>& statements) && {
    for (const Statement& statement : statements) {
      statement.lines.empty() ? ReadAnnotation(statement.annotation) : ReadStatement(statement);
    }
    if (job_.groups().empty()) return std::nullopt;
    EndGroup();
    for (auto& [name, map] : config_maps_) {
      map.set_name(name);
      *job_.add_config_maps() = std::move(map);
    }
    return std::move(fields_);
  }

 private:
  using Words = absl::Span<const Word>;

  v1::TaskGroup& Group() {
    return job_.groups().empty() ? *job_.add_groups() : *job_.mutable_groups()->rbegin();
  }

  // Replaces the shell variable in each of the group's mounts with the name of its volume.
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

  void ReadAnnotation(const Annotation& annotation) {
    const absl::string_view kind = annotation.kind();
    if (kind == "written_for") {
      job_.set_written_for(annotation.Get(kind));
    } else if (kind == "retries") {
      if (annotation.Has("in_place")) job_.mutable_retries()->set_in_place(true);
      if (!annotation.Has("scope")) return;
      job_.mutable_retries()->set_scope(annotation.Get("scope") == "job" ? v1::RETRY_SCOPE_JOB
                                                                         : v1::RETRY_SCOPE_ELEMENT);
    } else if (kind == "group") {
      if (!job_.groups().empty()) EndGroup();
      job_.add_groups()->set_name(annotation.Get(kind));
      Group().set_auxiliary(annotation.Has("auxiliary"));
    } else if (kind == "container" || kind == "init" || kind == "sidecar") {
      container_ = kind == "container" ? Group().add_containers() : Group().add_init_containers();
      container_->set_name(annotation.Get(kind));
      container_->set_sidecar(kind == "sidecar");
      container_->set_expand_references(annotation.Has("expand_references"));
      command_line_variables_.clear();
    } else if (kind == "variables_from" && container_ != nullptr) {
      ReadSource(annotation);
      config_maps_[annotation.Get("config_map")];
    }
  }

  void ReadStatement(const Statement& statement) {
    Words words = statement.lines.front();
    // Skips a guard of the form "[[ ... ]] ||".
    if (words[0].Text() == "[[") {
      while (!words.empty() && words[0].Text() != "]]") words.remove_prefix(1);
      words.remove_prefix(std::min<size_t>(2, words.size()));
    }
    if (ReadRemoteCommand(statement.lines.back().back())) return;
    ConsumeLoop(words);
    if (words.empty()) return;
    const std::string verb = words[0].Text();
    const Annotation& annotation = statement.annotation;
    if (annotation.kind() == "volume") {
      ReadVolume(words, annotation);
    } else if (verb == "on_exit") {
      v1::ExitRule& rule = *job_.mutable_retries()->add_exit_rules() = ReadExitRule(words);
      rule.set_container(annotation.Get("rule_for"));
    } else if (verb == "supervise" && words.size() == 4) {
      ReadSupervisor(words);
    } else if (volume_ != nullptr && (verb == "put_file" || verb == "install")) {
      ReadFile(words, annotation);
    } else if (verb == "mkdir" && words.size() > 2 && words[2].pieces().size() == 1) {
      if (volume_ != nullptr && volume_->has_host()) volume_->mutable_host()->set_create(true);
    } else if (container_ != nullptr) {
      ReadInContainer(verb, words, statement);
    }
  }

  // Reads the restart loop in <<<"$(declare -f); COMMAND", which gives another shell its command.
  // Returns false for any other word.
  bool ReadRemoteCommand(const Word& word) {
    const std::string text = word.Text();
    if (word.is_literal() || !absl::StartsWith(text, "<<<$(")) return false;
    for (const Statement& inner : SplitStatements(text.substr(text.rfind(';') + 1))) {
      Words words = inner.lines.empty() ? Words() : inner.lines.front();
      ConsumeLoop(words);
    }
    return true;
  }

  // Reads and removes a call of `retry` or `forever` before a command.
  void ConsumeLoop(Words& words) {
    if (words.size() > 1 && words[0].Text() == "relay") words.remove_prefix(1);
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
    const std::string list_opening = absl::StrCat(kCommandLineVariables, "+=(");
    if (verb == "export" && words.size() == 2) {
      exports_.push_back({words[1], statement.annotation, false});
    } else if (absl::StartsWith(verb, list_opening) && absl::EndsWith(verb, ")")) {
      const Word entry =
          words[0].Substr(list_opening.size(), verb.size() - list_opening.size() - 1);
      exports_.push_back({entry, statement.annotation, true});
    } else if (verb == "export_files") {
      ReadSource(statement.annotation);
    } else if (verb == "cd" && words.size() > 2) {
      container_->set_working_directory(words[2].Text());
    } else if (verb == "probe") {
      ReadProbe(words, *container_);
    } else if (verb == "exec" || verb == "piped" || verb == "in_image" || verb == "in_pyxis") {
      ReadCommand(ParseCommand(words, absl::MakeSpan(statement.lines).subspan(1), *container_));
    }
  }

  void ReadSource(const Annotation& annotation) {
    v1::EnvSource& source = *container_->add_env_from();
    annotation.Has("secret") ? source.set_secret(annotation.Get("secret"))
                             : source.set_config_map(annotation.Get("config_map"));
    source.set_prefix(annotation.Get("prefix"));
    source.set_optional(annotation.Has("optional"));
    exports_.push_back({Word(), annotation, false});
  }

  // Ends the container. Its variables are read only now, since their prefix depends on the runtime.
  void ReadCommand(const ContainerCommand& command) {
    if (command.runtime != ContainerRuntime::kNone) fields_.runtime = command.runtime;
    prefix_ = ExportPrefixOf(command.runtime);
    std::string source;
    for (const Export& each : std::exchange(exports_, {})) {
      if (each.annotation.kind() == "variables_from") {
        source = each.annotation.Get("config_map");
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
    Annotation annotation;
    bool on_command_line;
  };

  void ReadVariable(const Export& each, const std::string& source) {
    const std::string text = each.assignment.Text();
    const absl::string_view name = absl::string_view(text).substr(0, text.find('='));
    const Word value = each.assignment.Substr(name.size() + 1);
    const Annotation& annotation = each.annotation;
    if (each.on_command_line) command_line_variables_.emplace_back(name);
    if (annotation.kind() == "key") {
      (*config_maps_[source].mutable_data())[annotation.Get("key")] = value.Text();
      return;
    }
    v1::EnvVar& variable = *container_->add_env();
    variable.set_name(std::string(each.on_command_line ? name : absl::StripPrefix(name, prefix_)));
    v1::Fact fact = v1::FACT_UNSPECIFIED;
    if (v1::Fact_Parse("FACT_" + absl::AsciiStrToUpper(annotation.Get("fact")), &fact)) {
      variable.set_fact(fact);
      if (fact == v1::FACT_NAMESPACE && value.Text() != "default") {
        job_.set_namespace_(value.Text());
      }
    } else if (annotation.kind() == "secret" || annotation.kind() == "config_map") {
      v1::KeyReference& key = annotation.kind() == "secret" ? *variable.mutable_secret()
                                                            : *variable.mutable_config_map();
      key.set_name(annotation.Get(annotation.kind()));
      key.set_key(annotation.Get("key"));
      key.set_optional(annotation.Has("optional"));
      if (value.is_literal()) {
        (*config_maps_[key.name()].mutable_data())[key.key()] = value.Text();
      }
    } else if (annotation.kind() != "no_value") {
      variable.set_value(TextOf(value));
    }
  }

  // The name of the container's variable that an expansion gives.
  std::string NameIn(absl::string_view expansion) const {
    absl::ConsumePrefix(&expansion, "${");
    if (absl::ConsumePrefix(&expansion, absl::StrCat(kCommandLineVariables, "["))) {
      size_t index = 0;
      const bool known = absl::SimpleAtoi(expansion.substr(0, expansion.find(']')), &index) &&
                         index < command_line_variables_.size();
      return known ? command_line_variables_[index] : "";
    }
    absl::ConsumePrefix(&expansion, prefix_);
    return std::string(expansion.substr(0, expansion.find_first_of("-}")));
  }

  std::string TextOf(const Word& word) {
    if (!container_->expand_references()) return word.Text();
    Word named;
    for (const Word::Piece& piece : word.pieces()) {
      piece.expands ? named.Expansion(NameIn(piece.text)) : named.Literal(piece.text);
    }
    return ToReferences(named);
  }

  void ReadVolume(Words words, const Annotation& annotation) {
    volume_ = Group().add_volumes();
    volume_->set_name(annotation.Get("volume"));
    const std::string first = words[0].Text();
    const size_t equals = first.find('=');
    volume_names_[words.size() > 1 ? words[1].Text() : first.substr(0, equals)] = volume_->name();
    files_ = nullptr;
    if (annotation.Has("host")) {
      volume_->mutable_host()->set_path(first.substr(equals + 1));
    } else if (annotation.Has("claim")) {
      volume_->mutable_claim()->set_name(annotation.Get("claim"));
      volume_->mutable_claim()->set_read_only(annotation.Has("read_only"));
    } else if (annotation.Has("scratch")) {
      volume_->mutable_scratch()->set_in_memory(words.size() > 2);
    } else if (annotation.Has("secret") || annotation.Has("config_map")) {
      const bool secret = annotation.Has("secret");
      files_ = secret ? volume_->mutable_secret() : volume_->mutable_config_map();
      files_->set_name(annotation.Get(secret ? "secret" : "config_map"));
      files_->set_optional(annotation.Has("optional"));
      if (annotation.Has("mode")) files_->set_mode(FromOctal(annotation.Get("mode")));
      if (!secret && !annotation.Has("outside")) config_maps_[files_->name()];
    }
  }

  // "put_file PATH MODE CONTENT [base64]" or "install -D -m MODE SOURCE PATH || exit".
  void ReadFile(Words words, const Annotation& annotation) {
    const bool copied = words[0].Text() == "install";
    if (files_ == nullptr || words.size() < (copied ? 6 : 4)) return;
    const std::string path = PathAfterVariable(words[copied ? 5 : 1]);
    const std::string key = annotation.Has("item") ? annotation.Get("item") : path;
    if (annotation.Has("item")) {
      v1::FileItem& item = *files_->add_items();
      item.set_key(key);
      item.set_path(path);
      if (annotation.Has("own_mode")) item.set_mode(FromOctal(words[copied ? 3 : 2].Text()));
    }
    if (copied) return;
    std::string content = words[3].Text();
    const bool encoded = words.size() > 4;
    if (encoded && !absl::Base64Unescape(words[3].Text(), &content)) return;
    v1::ConfigMap& map = config_maps_[files_->name()];
    if (encoded && !annotation.Has("text")) {
      (*map.mutable_binary_data())[key] = std::move(content);
    } else if (IsUtf8(content)) {
      (*map.mutable_data())[key] = std::move(content);
    }
  }

  ScriptFields fields_;
  v1::Job& job_ = fields_.job;
  std::map<std::string, v1::ConfigMap> config_maps_;
  absl::flat_hash_map<std::string, std::string> volume_names_;
  v1::Volume* volume_ = nullptr;
  v1::FilesVolume* files_ = nullptr;
  // The container whose command is still to come.
  v1::Container* container_ = nullptr;
  std::vector<Export> exports_;
  std::vector<std::string> command_line_variables_;
  absl::string_view prefix_;
};

}  // namespace

bool IsLaunchScript(absl::string_view script) {
  if (!absl::StrContains(script, kHashLineStart) && !absl::StrContains(script, "#: container")) {
    return false;
  }
  for (shell::CodeLineReader reader(script); !reader.done();) {
    const shell::CodeLine line = reader.Next();
    const absl::string_view comment = absl::StripSuffix(line.comment, " expand_references");
    if (line.code.empty() &&
        (absl::StartsWith(comment, kHashLineStart) || comment == "#: container" ||
         absl::StartsWith(comment, "#: container="))) {
      return true;
    }
  }
  return false;
}

std::optional<ScriptFields> ReadBack(absl::string_view script) {
  const std::optional<absl::string_view> statements = StatementsOf(script);
  if (!statements || !IsUtf8(*statements)) return std::nullopt;
  const std::vector<shell::Block> blocks = shell::FindBlocks(*statements);
  std::optional<ScriptFields> fields =
      ScriptReader().Read(SplitStatements(WithoutBlocks(*statements, blocks)));
  if (fields && absl::c_any_of(blocks, NamesPod) && absl::c_none_of(fields->job.groups(), HasIndex))
    fields->job.add_spellings(kOwnHostNames);
  return fields;
}

bool ConfirmReadBack(v1::Job& job, absl::FunctionRef<bool()> writes_same_script) {
  // While helpers are still words of a command, they are written again exactly as they were.
  const bool confirmed = writes_same_script();
  ForEachMutableContainer(job, [](v1::Container& container, ContainerId /*id*/) {
    const bool expand_references = container.expand_references();
    shell::ReadBackCommandLine(container);
    container.set_expand_references(expand_references);
  });
  // A writer recognises a call of jobglot-run only after the wrapper before it has left the
  // command.
  return confirmed || writes_same_script();
}

void MergeFields(const v1::Job& fields, v1::Job& job) {
  if (fields.kind() != v1::JOB_KIND_UNSPECIFIED) job.set_kind(fields.kind());
  if (!fields.namespace_().empty()) job.set_namespace_(fields.namespace_());
  if (fields.has_retries()) job.mutable_retries()->MergeFrom(fields.retries());
  *job.mutable_config_maps() = fields.config_maps();
  job.mutable_spellings()->MergeFrom(fields.spellings());
  for (int i = 0; i < fields.groups_size(); ++i) {
    v1::TaskGroup& group = *job.mutable_groups(i);
    v1::Container first = group.containers().empty() ? v1::Container() : group.containers(0);
    first.clear_name();
    first.clear_script();
    group.clear_containers();
    group.MergeFrom(fields.groups(i));
    if (group.containers().empty()) continue;
    first.MergeFrom(group.containers(0));
    *group.mutable_containers(0) = std::move(first);
  }
}

}  // namespace jobglot::launch
