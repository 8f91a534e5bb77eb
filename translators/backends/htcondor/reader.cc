#include "translators/backends/htcondor/reader.h"

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "absl/types/span.h"
#include "translators/backends/htcondor/arguments.h"
#include "translators/backends/htcondor/commands.h"
#include "translators/backends/htcondor/description.h"
#include "translators/backends/htcondor/macros.h"
#include "translators/backends/htcondor/queue.h"
#include "translators/backends/htcondor/script_lines.h"
#include "translators/batch/body/launcher.h"
#include "translators/batch/dialect.h"
#include "translators/batch/header/amounts.h"
#include "translators/batch/header/directives.h"
#include "translators/batch/header/native_options.h"
#include "translators/batch/header/values.h"
#include "translators/batch/read_directives.h"
#include "translators/core/backend.h"
#include "translators/core/codes.h"
#include "translators/core/job_fields.h"
#include "translators/core/job_lists.h"
#include "translators/core/limits.h"
#include "translators/core/names.h"
#include "translators/core/quantity.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"
#include "translators/core/status_macros.h"
#include "translators/shell/words.h"

namespace jobglot::batch::htcondor {
namespace {

// The commands that a field may hold.
constexpr absl::string_view kLiftable =
    "executable arguments environment batch_name accounting_group priority initialdir request_cpus "
    "request_gpus request_memory request_disk machine_count max_retries max_materialize "
    "allowed_execute_duration docker_image container_image requirements";

// "4096", "4 GB" or "1.5G", in bytes, rounded up to whole `unit`s. A bare number counts those.
std::optional<int64_t> ParseSize(absl::string_view text, int64_t unit) {
  const std::optional<double> count = ConsumeDecimal(text);
  const std::string letters = absl::AsciiStrToLower(absl::StripAsciiWhitespace(text));
  if (!count || letters.size() > 2 || (letters.size() == 2 && letters[1] != 'b'))
    return std::nullopt;
  const std::optional<int64_t> bytes =
      BytesOf(*count, letters.empty() ? unit : BinaryUnit(letters[0]));
  return bytes ? std::optional(DivideUp(*bytes, unit) * unit) : std::nullopt;
}

void ReadResources(const Reading& from) {
  v1::Resources& resources = from.resources();
  if (ParseCount(from.Peek("request_cpus")) > 0)
    resources.set_cpu(absl::StrCat(from.TakeCount("request_cpus", InResources("cpu"))));
  if (ParseCount(from.Peek("request_gpus")) > 0)
    resources.set_gpus(absl::StrCat(from.TakeCount("request_gpus", InResources("gpus"))));
  if (ParseSize(from.Peek("request_memory"), kMebibyte) > 0) {
    resources.set_memory(
        FormatBytes(*ParseSize(from.Take("request_memory", InResources("memory")), kMebibyte)));
    resources.set_memory_is_limit(true);
  }
  if (ParseSize(from.Peek("request_disk"), BinaryUnit('k')) > 0)
    resources.set_disk(
        FormatBytes(*ParseSize(from.Take("request_disk", InResources("disk")), BinaryUnit('k'))));
  if (ParseCount(from.Peek("machine_count")) > 0)
    from.group().set_replicas(from.TakeCount("machine_count", InGroup("replicas")));
  const std::vector<absl::string_view> features = absl::StrSplit(from.Peek("requirements"), " && ");
  const auto is_feature = [](absl::string_view each) {
    return absl::ConsumePrefix(&each, "TARGET.") && IsShellName(each);
  };
  if (!absl::c_all_of(features, is_feature)) return;
  for (const absl::string_view feature : features)
    from.group().mutable_placement()->add_features(
        std::string(absl::StripPrefix(feature, "TARGET.")));
  from.Take("requirements", InGroup("placement.features"));
}

void ReadProgram(const Reading& from) {
  v1::Container& container = from.container();
  if (from.Has("executable"))
    container.add_command(from.Take("executable", ContainerId().Field("command")));
  if (from.Has("arguments") && !container.command().empty()) {
    if (!HasNewSyntax(from.Peek("arguments"))) from.Spell("old-arguments");
    const auto words = ParseArguments(from.Take("arguments", ContainerId().Field("args")))
                           .value_or(std::vector<std::string>());
    container.mutable_args()->Add(words.begin(), words.end());
  }
  if (from.Has("environment")) {
    for (const auto& [name, value] :
         ParseEnvironment(from.Take("environment", ContainerId().Field("env")))
             .value_or(Variables()))
      AppendVariable(container, name).set_value(value);
  }
  for (const absl::string_view name : {"docker_image", "container_image"}) {
    absl::string_view image = from.Peek(name);
    const bool has_scheme = absl::ConsumePrefix(&image, "docker://");
    if (image.empty() || !container.image().empty() || absl::StrContains(image, "://") ||
        absl::StrContains(image, '"') || (!has_scheme && name == "container_image"))
      continue;
    container.set_image(std::string(image));
    from.Spell(absl::StrCat("image:", name));
    if (has_scheme) from.Spell("scheme");
    from.Take(name, ContainerId().Field("image"));
  }
}

// The name as a Job's pattern, if it uses no macro but the job's numbers.
std::optional<std::string> LogPatternOf(absl::string_view text, bool is_array) {
  std::string pattern;
  while (const std::optional<Reference> use = FindReference(text)) {
    const std::string name = absl::AsciiStrToLower(use->inside);
    const bool is_cluster = shell::IsAmong(name, "cluster clusterid");
    if (!use->function.empty() || (!is_cluster && !shell::IsAmong(name, "process procid")))
      return std::nullopt;
    absl::StrAppend(&pattern, absl::StrReplaceAll(text.substr(0, use->start), {{"%", "%%"}}),
                    is_cluster ? (is_array ? "%A" : "%j")
                    : is_array ? "%a"
                               : "0");
    text.remove_prefix(use->start + use->size);
  }
  return pattern + absl::StrReplaceAll(text, {{"%", "%%"}});
}

void CheckStatement(const Statement& statement, Report& report) {
  const Macros& commands = statement.commands;
  const auto check = [&](const char* name, auto parse) {
    const auto found = commands.find(name);
    const absl::Status status =
        found == commands.end() ? absl::OkStatus() : parse(found->second.value).status();
    if (status.ok() || (!LiteralOf(found->second.value) && !HasNewSyntax(found->second.value)))
      return;
    report.AddAt(Code::kSyntaxError, {name, found->second.line}, std::string(status.message()),
                 "put double quotes around the whole value, single quotes around a word with "
                 "blanks, and double each quote inside");
  };
  check("arguments", ParseArguments);
  if (commands.contains("environment") && LiteralOf(commands.at("environment").value))
    check("environment", ParseEnvironment);
  if (absl::c_none_of(std::array{"executable", "docker_image", "container_image", "shell",
                                 "grid_resource", "vm_type"},
                      [&](const char* name) { return commands.contains(name); })) {
    report.AddAt(Code::kMissingField, {"executable", statement.queue.line},
                 "the description names no executable", "add one above the queue statement");
  }
}

class DescriptionReader {
 public:
  DescriptionReader(const Dialect& dialect, absl::Span<const Statement> statements, Report& report)
      : dialect_(dialect),
        statements_(statements),
        report_(report),
        shared_(statements.front().commands) {
    for (const Statement& statement : statements) {
      std::erase_if(shared_, [&](const auto& entry) {
        const auto own = statement.commands.find(entry.first);
        return own == statement.commands.end() || own->second.value != entry.second.value;
      });
    }
  }

  // With `script`, the job runs that, and the commands that only carry it are left out.
  ParsedJob Read(const Launcher& launcher, const std::optional<std::string>& script,
                 const Context& context) const {
    ParsedJob parsed;
    StartJob(dialect_, parsed.job);
    parsed.job.mutable_retries()->set_count_lost_nodes(false);
    ReadQueues(context.limits, parsed);
    Directives directives("");
    for (const auto& [key, command] : shared_) {
      const bool is_generated =
          shell::IsAmong(key, "executable arguments transfer_executable should_transfer_files") ||
          command.value == kRemoveWhenOutOfTime ||
          (key == "getenv" && !ParseBoolean(command.value));
      if (!(script && is_generated)) AddCommand(key, command, directives, parsed);
    }
    if (script) parsed.job.mutable_groups(0)->mutable_containers(0)->set_script(*script);
    ReadDirectives(dialect_, launcher, std::move(directives), /*lacks_interpreter=*/false, context,
                   parsed, report_);
    return parsed;
  }

  std::optional<std::string> GeneratedScript() const {
    return shared_.contains("arguments") ? ScriptIn(shared_.at("arguments").value) : std::nullopt;
  }

 private:
  bool IsNamedByFunction(const std::string& key) const {
    return absl::c_any_of(statements_.front().commands, [&](const auto& entry) {
      const absl::string_view value = entry.second.value;
      size_t at = absl::StrContains(value, '$') ? value.find('(') : absl::string_view::npos;
      while (at != absl::string_view::npos &&
             !absl::StartsWithIgnoreCase(value.substr(at + 1), key))
        at = value.find('(', at + 1);
      return at != absl::string_view::npos;
    });
  }

  // Whether the jobs' initialdir, from which their logs' names start, gets no field.
  bool FolderVaries() const {
    if (const auto folder = shared_.find("initialdir"); folder != shared_.end())
      return !LiteralOf(folder->second.value) || IsNamedByFunction("initialdir");
    return absl::c_any_of(
        statements_, [](const Statement& each) { return each.commands.contains("initialdir"); });
  }

  void AddCommand(const std::string& key, const Definition& command, Directives& directives,
                  ParsedJob& parsed) const {
    v1::Job& job = parsed.job;
    const Place place = {command.name, command.line};
    const std::optional<std::string> literal = LiteralOf(command.value);
    const bool is_log = key == "output" || key == "error";
    const std::optional<std::string> log =
        is_log && !shared_.contains("machine_count") && !IsNamedByFunction(key) &&
                (absl::StartsWith(command.value, "/") || !FolderVaries())
            ? LogPatternOf(command.value, job.has_array())
            : std::nullopt;
    if (log && (job.has_array() || statements_.front().queue.elsewhere.empty())) {
      *(key == "output" ? job.mutable_logs()->mutable_output()
                        : job.mutable_logs()->mutable_error()) = *log;
      parsed.origins.Record("logs." + key, place);
    } else if (shell::IsAmong(key, "hold getenv") && ParseBoolean(command.value) == true) {
      directives.Set({.name = key, .line = command.line});
    } else if (literal && shell::IsAmong(key, kLiftable) &&
               (*literal == command.value ||
                shell::IsAmong(key, "executable arguments environment initialdir")) &&
               !IsNamedByFunction(key) &&
               (key != "arguments" ||
                (shared_.contains("executable") && LiteralOf(shared_.at("executable").value) &&
                 !IsNamedByFunction("executable")))) {
      directives.Set({.name = key, .value = literal, .line = command.line});
    } else {
      parsed.origins.Record(SetNativeOption(Commands(), kManager,
                                            {.name = command.name, .value = command.value}, job),
                            place);
    }
  }

  // The statements, each after the commands that it does not share with all others.
  std::string QueueText() const {
    std::string text;
    const Macros* earlier = &shared_;
    for (const Statement& statement : statements_) {
      for (const auto& [key, command] : *earlier) {
        if (!statement.commands.contains(key)) text += FormatCommand(command.name, "");
      }
      for (const auto& [key, command] : statement.commands) {
        if (!earlier->contains(key) || earlier->at(key).value != command.value)
          text += FormatCommand(command.name, command.value);
      }
      absl::StrAppend(&text, statement.queue.text, "\n");
      earlier = &statement.commands;
    }
    return std::string(absl::StripSuffix(text, "\n"));
  }

  void ReadQueues(const Limits& limits, ParsedJob& parsed) const {
    const Queue& first = statements_.front().queue;
    const Place place = {"queue", first.line};
    const std::optional<int64_t> jobs = CountJobs(statements_, {});
    if (jobs == 0)
      return report_.AddAt(Code::kNoJob, place, "the description queues no job",
                           "give the queue statement a count or items");
    if (jobs > limits.array_size)
      return report_.AddAt(
          Code::kLimitExceeded, place,
          absl::StrCat("the description queues more than ", limits.array_size, " jobs"),
          "split it");
    if (jobs > 1)
      parsed.job.mutable_array()->add_indices()->set_last(static_cast<int32_t>(*jobs - 1));
    parsed.origins.Record("array", place);
    if (statements_.size() == 1 && first.source == Queue::Source::kNone) return;
    parsed.origins.Record(
        SetNativeOption(Commands(), kManager,
                        {.name = std::string(kQueueEntry), .value = QueueText()}, parsed.job),
        place);
  }

  const Dialect& dialect_;
  absl::Span<const Statement> statements_;
  Report& report_;
  // The commands that are the same at every queue statement.
  Macros shared_;
};

}  // namespace

void ReadCommands(const Reading& from) {
  v1::Job& job = from.job;
  ReadResources(from);
  ReadProgram(from);
  if (from.Has("batch_name"))
    from.Leave("batch_name", absl::StrReplaceAll(from.Peek("batch_name"), {{"\"", ""}}));
  if (ParseCount(from.Peek("allowed_execute_duration")) > 0)
    job.mutable_time_limit()->set_seconds(from.TakeCount("allowed_execute_duration", "time_limit"));
  if (job.has_array() && ParseCount(from.Peek("max_materialize")) > 0)
    job.mutable_array()->set_max_running(from.TakeCount("max_materialize", "array.max_running"));
  if (ParseCount(from.Peek("max_retries"))) {
    job.mutable_retries()->set_limit(from.TakeCount("max_retries", "retries.limit"));
    from.Spell("max_retries");
  }
}

absl::StatusOr<ParsedJob> ReadDescription(const Dialect& dialect, const Launcher& launcher,
                                          absl::string_view text, const Context& context,
                                          Report& report) {
  const std::vector<Statement> statements = ParseDescription(
      text, SplitSubmitLine(context.submit_command, report), context.limits, report);
  for (size_t i = 0; i < statements.size() && !report.has_errors(); ++i) {
    CheckStatement(statements[i], report);
    if (statements[i].commands.size() < Directives::kCapacity) continue;
    report.AddAt(Code::kLimitExceeded, {"queue", statements[i].queue.line},
                 absl::StrCat("the description has more than ", Directives::kCapacity, " commands"),
                 "remove the unused ones");
  }
  JOBGLOT_RETURN_IF_ERROR(report.status());
  const DescriptionReader reader(dialect, statements, report);
  const std::optional<std::string> script = reader.GeneratedScript();
  ParsedJob parsed = reader.Read(launcher, script, context);
  // A script that has been edited stays the arguments that it is.
  if (script && parsed.job.written_for() == kManager)
    parsed = reader.Read(launcher, std::nullopt, context);
  JOBGLOT_RETURN_IF_ERROR(report.status());
  return parsed;
}

}  // namespace jobglot::batch::htcondor
