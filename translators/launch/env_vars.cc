#include "translators/launch/env_vars.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "translators/core/command_line.h"
#include "translators/core/names.h"
#include "translators/core/references.h"
#include "translators/core/source_map.h"
#include "translators/launch/embedded.h"

namespace jobglot::launch {
namespace {

// In these tables a final "*" stands for any ending.
// Bash gives these a meaning or a value of its own, or the script needs them.
constexpr auto kShellVariables = std::to_array<absl::string_view>(
    {"_",      "BASH*",           "CDPATH",   "COMP_*", "DIRSTACK",   "EPOCH*",
     "EUID",   "FUNCNAME",        "FUNCNEST", "GROUPS", "HISTCMD",    "IFS",
     "LINENO", "OLDPWD",          "OPTIND",   "PATH",   "PIPESTATUS", "PPID",
     "PS1",    "POSIXLY_CORRECT", "PWD",      "RANDOM", "SECONDS",    "SHELLOPTS",
     "SHLVL",  "SRANDOM",         "UID",      "pod_*",  "volume_*"});
// Apptainer refuses, drops or reinterprets these.
constexpr auto kApptainerVariables =
    std::to_array<absl::string_view>({"APPEND_PATH", "EUID", "GID", "HOME", "PREPEND_PATH", "UID"});
// These would change what the runtime itself does on the node.
constexpr auto kRuntimeVariables = std::to_array<absl::string_view>(
    {"BUILDAH_*",   "CONTAINER*", "DBUS_*",         "DOCKER_*",     "ENROOT_*",
     "GODEBUG",     "GOMAXPROCS", "HOME",           "HOSTNAME",     "HTTP_PROXY",
     "HTTPS_PROXY", "LD_*",       "NO_PROXY",       "PODMAN_*",     "PYXIS_*",
     "REGISTRY_*",  "SSL_CERT_*", "STORAGE_DRIVER", "STORAGE_OPTS", "TMPDIR",
     "USER",        "XDG_*",      "http_proxy",     "https_proxy",  "no_proxy"});

bool MatchesAny(absl::string_view name, absl::Span<const absl::string_view> patterns) {
  return std::any_of(patterns.begin(), patterns.end(), [&](absl::string_view pattern) {
    if (name.empty() || name.front() != pattern.front()) return false;
    return absl::ConsumeSuffix(&pattern, "*") ? absl::StartsWith(name, pattern) : name == pattern;
  });
}

// Whether the job's shell, or its manager, has a use of its own for the name.
bool IsReserved(absl::string_view name, const Manager& manager) {
  return !IsShellName(name) || MatchesAny(name, kShellVariables) ||
         std::any_of(manager.reserved_prefixes.begin(), manager.reserved_prefixes.end(),
                     [&](const std::string& prefix) { return absl::StartsWith(name, prefix); });
}

// The names of the variables that come from a secret's or config map's key, each after a space.
std::string NamesFromKeys(const v1::Container& container) {
  std::string names;
  for (const v1::EnvVar& variable : container.env()) {
    if ((variable.has_secret() || variable.has_config_map()) && IsShellName(variable.name())) {
      absl::StrAppend(&names, " ", variable.name());
    }
  }
  return names;
}

std::string IfSet(absl::string_view variable, std::string statement) {
  if (variable.empty()) return statement;
  return absl::StrCat("[[ -z ${", variable, "+set} ]] || ", statement);
}

}  // namespace

absl::string_view ExportPrefixOf(ContainerRuntime runtime) {
  if (runtime == ContainerRuntime::kApptainer) return "APPTAINERENV_";
  return runtime == ContainerRuntime::kSingularity ? "SINGULARITYENV_" : "";
}

std::string ToReferences(const Word& word) {
  std::string text;
  for (const Word::Piece& piece : word.pieces()) {
    if (piece.expands) {
      absl::StrAppend(&text, "$(", piece.text, ")");
    } else if (&piece != &word.pieces().back() && absl::EndsWith(piece.text, "$")) {
      text += absl::StrReplaceAll(piece.text, {{"$", "$$"}});
    } else {
      text += EscapeReferences(piece.text);
    }
  }
  return text;
}

EnvVarWriter::EnvVarWriter(const ContainerContext& context, Lines& out)
    : context_(context), out_(out), prefix_(ExportPrefixOf(context.runtime)) {
  const v1::Container& container = context.container;
  bindings_.reserve(container.env_size());
  exported_.reserve(container.env_size());
  AddManagerVariables();
  for (int i = 0; i < container.env_from_size(); ++i) {
    AddSource(container.env_from(i), JoinPath("", "env_from", i));
  }
  for (int i = 0; i < container.env_size(); ++i) {
    AddVariable(container.env(i), JoinPath("", "env", i));
  }
}

Word EnvVarWriter::Argument(absl::string_view text, absl::string_view field) {
  Value value = Expand(text, field);
  if (value.secret) {
    context_.AddFinding({Code::kBehaviorDiffers, v1::IMPACT_RESULT}, field,
                        "this argument holds a secret, which other users of the node can then see",
                        "let the program read the variable instead");
  }
  return std::move(value.word);
}

void EnvVarWriter::AddManagerVariables() {
  if (!context_.in_apptainer()) return;
  if (context_.has_gpus) {
    out_.Add(IfSet(
        "CUDA_VISIBLE_DEVICES",
        absl::StrCat("declare -x ", prefix_, "CUDA_VISIBLE_DEVICES=\"${CUDA_VISIBLE_DEVICES}\"")));
  }
  if (const std::string& inherited = context_.manager.inherited_prefix; !inherited.empty()) {
    out_.Add(absl::StrCat("for pod_each in \"${!", inherited, "@}\"; do export \"", prefix_,
                          "${pod_each}=${!pod_each}\"; done"));
  }
}

void EnvVarWriter::AddSource(const v1::EnvSource& source, const std::string& field) {
  const std::string& name = source.has_secret() ? source.secret() : source.config_map();
  Annotation annotation("variables_from");
  annotation.Add(source.has_secret() ? "secret" : "config_map", name);
  if (!source.prefix().empty()) annotation.Add("prefix", source.prefix());
  annotation.AddIf(source.optional(), "optional");

  ScriptBuilder& builder = context_.builder;
  if (const v1::ConfigMap* map = source.has_secret() ? nullptr : builder.UseConfigMap(name)) {
    out_.Add("", annotation);
    for (const auto* entry : SortedEntries(map->data())) {
      if (!builder.CountCopy(*map, entry->first, source.prefix().size() + entry->second.size()))
        return;
      Define(source.prefix() + entry->first, {Word(entry->second)}, Annotation("key", entry->first),
             field);
    }
    return;
  }
  const std::string folder = builder.RequireInput(
      {source.has_secret() ? "secret" : "config map", name, "", source.optional()}, "",
      context_.id.Field(field));
  builder.AddHelper<embedded::kExportFilesSh>("export_files");
  const std::string call =
      absl::StrCat("export_files ", Word(prefix_).Literal(source.prefix()).ToShell(), " ",
                   Word::Variable(folder).ToShell());
  // A file must not replace what the submitter gave for a later variable.
  if (!std::exchange(has_unknown_names_, true) && prefix_.empty()) {
    const std::string kept = NamesFromKeys(context_.container);
    if (!kept.empty()) out_.Add(absl::StrCat("pod_kept='", kept, " '"));
  }
  out_.Add(IfSet(source.optional() ? folder : "", call), annotation);
}

void EnvVarWriter::AddVariable(const v1::EnvVar& variable, const std::string& field) {
  if (variable.has_native()) {
    context_.AddFinding(Code::kFieldDropped, field,
                        absl::StrCat("only ", Quoted(variable.native()), " knows the value of ",
                                     Quoted(variable.name()), ", so it is left unset"),
                        "give the variable a value of its own");
  } else if (variable.has_secret() || variable.has_config_map()) {
    AddKey(variable, field);
  } else if (variable.has_fact()) {
    // No manager has a longer namespace, and each use copies it.
    constexpr size_t kLongestNamespace = 253;
    const std::string space = context_.builder.job().namespace_().substr(0, kLongestNamespace);
    const Word word = variable.fact() == v1::FACT_NAMESPACE
                          ? Word(space.empty() ? "default" : space)
                          : Word().Expansion(context_.manager.facts[variable.fact()]);
    const std::string fact = absl::AsciiStrToLower(v1::Fact_Name(variable.fact()));
    Define(variable.name(), {word}, Annotation("fact", absl::StripPrefix(fact, "fact_")), field);
  } else {
    Define(variable.name(), Expand(variable.value(), field),
           variable.has_value() ? Annotation() : Annotation("no_value"), field);
  }
}

void EnvVarWriter::AddKey(const v1::EnvVar& variable, const std::string& field) {
  const bool secret = variable.has_secret();
  const v1::KeyReference& key = secret ? variable.secret() : variable.config_map();
  Annotation annotation(secret ? "secret" : "config_map", key.name());
  annotation.Add("key", key.key()).AddIf(key.optional(), "optional");

  ScriptBuilder& builder = context_.builder;
  const v1::ConfigMap* map = secret ? nullptr : builder.UseConfigMap(key.name());
  if (map != nullptr && map->data().contains(key.key())) {
    const std::string& value = map->data().at(key.key());
    if (builder.CountCopy(*map, key.key(), value.size())) {
      Define(variable.name(), {Word(value)}, annotation, field);
    }
    return;
  }
  const std::string& name = variable.name();
  // The submitter is not asked for a value that the container cannot be given.
  const Value unknown = {Word(), secret, key.optional() ? name : ""};
  if (!CanExport(name, unknown) && !CanPassOnCommandLine(name, unknown, field)) return;
  const bool usable = !IsReserved(name, context_.manager) && !MatchesAny(name, kRuntimeVariables) &&
                      !bindings_.contains(name);
  const std::string source = builder.RequireInput(
      {secret ? "secret" : "config map", key.name(), key.key(), key.optional()}, usable ? name : "",
      context_.id.Field(field));
  Define(name, {Word::Variable(source), secret, key.optional() ? source : ""}, annotation, field);
}

bool EnvVarWriter::CanExport(const std::string& name, const Value& value) const {
  const auto earlier = bindings_.find(name);
  // A variable on the command line overrides an exported one, whichever came first.
  if (earlier != bindings_.end() && earlier->second.on_command_line) return false;
  if (context_.in_apptainer()) {
    // Apptainer drops the CR of a CRLF.
    return IsShellName(name) && !MatchesAny(name, kApptainerVariables) && !value.word.Has('\r');
  }
  return !IsReserved(name, context_.manager) &&
         (context_.runtime == ContainerRuntime::kNone || value.secret ||
          !MatchesAny(name, kRuntimeVariables));
}

bool EnvVarWriter::CanPassOnCommandLine(const std::string& name, const Value& value,
                                        absl::string_view field) const {
  const auto refuse = [&](absl::string_view reason, std::string hint) {
    context_.AddFinding(Code::kFieldDropped, field,
                        absl::StrCat("variable ", Quoted(name), " is left unset: ", reason),
                        std::move(hint));
    return false;
  };
  if (name.empty() || name.front() == '-' || absl::StrContains(name, '=')) {
    return refuse("no program can be given that name", "rename it");
  }
  if (value.secret || !value.only_if.empty()) {
    return refuse("it cannot be exported, and the submitter's value would show on a command line",
                  "give it another name, of letters, digits and underscores");
  }
  if (!HasProgram(context_.container) && context_.runtime == ContainerRuntime::kPyxis) {
    return refuse("pyxis cannot pass it to an entrypoint", "give the container a command");
  }
  return true;
}

void EnvVarWriter::Define(const std::string& name, const Value& value, const Annotation& annotation,
                          absl::string_view field) {
  if (name.size() + value.word.size() >= kMaxArgumentBytes || value.word.Has('\0')) {
    context_.AddFinding(
        Code::kLimitExceeded, field,
        absl::StrCat("the value of ", Quoted(name),
                     " holds NUL or is longer than Linux allows a variable, 128 KiB"),
        "pass it as a file");
  } else if (CanExport(name, value)) {
    out_.Add(
        IfSet(value.only_if, absl::StrCat("export ", prefix_, name, "=", value.word.ToShell())),
        annotation);
    const auto [binding, is_new] = bindings_.try_emplace(name);
    if (is_new) exported_.push_back(name);
    binding->second = {.secret = value.secret};
    if (!context_.container.expand_references()) return;
    binding->second.expansion =
        value.only_if.empty() ? absl::StrCat("${", prefix_, name, "}") : ExpansionIfSet(name);
  } else if (CanPassOnCommandLine(name, value, field)) {
    if (!HasProgram(context_.container) && context_.in_apptainer() && !IsShellName(name)) {
      context_.AddFinding(
          {Code::kBehaviorDiffers, v1::IMPACT_RESULT}, field,
          absl::StrCat("the image's /bin/sh starts its entrypoint, and may drop ", Quoted(name)),
          "give the container a command");
    }
    const Word entry = Word(name).Literal("=").Append(value.word);
    out_.Add(absl::StrCat(kCommandLineVariables, "+=(", entry.ToShell(/*always_quote=*/true), ")"),
             annotation);
    bindings_[name] = {
        absl::StrCat("${", kCommandLineVariables, "[", command_line_variables_++, "]#*=}"), false,
        true};
  }
}

std::string EnvVarWriter::ExpansionIfSet(absl::string_view name) const {
  return absl::StrCat("${", prefix_, name, "-\\$(", name, ")}");
}

EnvVarWriter::Value EnvVarWriter::Expand(absl::string_view text, absl::string_view field) const {
  if (!context_.container.expand_references() || !HasReferenceSyntax(text)) return {Word(text)};
  Value value;
  Word named;
  for (const TextPiece& piece : SplitReferences(text)) {
    const auto binding = piece.is_reference ? bindings_.find(piece.text) : bindings_.end();
    if (binding != bindings_.end()) {
      value.word.Expansion(binding->second.expansion);
      value.secret |= binding->second.secret;
      named.Expansion(piece.text);
    } else if (piece.is_reference && has_unknown_names_ &&
               !IsReserved(piece.text, context_.manager)) {
      value.word.Expansion(ExpansionIfSet(piece.text));
      named.Expansion(piece.text);
    } else {
      const std::string literal =
          piece.is_reference ? absl::StrCat("$(", piece.text, ")") : piece.text;
      value.word.Literal(literal);
      named.Literal(literal);
    }
  }
  if (ToReferences(named) != text) {
    context_.AddFinding(
        Code::kConverted, field,
        "escapes and references to no earlier variable are written as the text they give");
  }
  return value;
}

}  // namespace jobglot::launch
