#include "clients/cli/commands.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <memory>
#include <random>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/types/span.h"
#include "clients/cli/follow.h"
#include "clients/cli/input.h"
#include "clients/cli/manager.h"
#include "clients/cli/output_dir.h"
#include "clients/cli/queue_text.h"
#include "clients/cli/translator.h"
#include "translators/config/findings.h"
#include "translators/core/allowances.h"
#include "translators/core/job_fields.h"
#include "translators/core/names.h"
#include "translators/core/status_macros.h"
#include "translators/engine/job_names.h"

namespace jobglot::cli {
namespace {

using config::IsError;

// Finds the files whose jobs want one name, which no single request can see. Adds a diagnostic to
// the response of each that clashes with an earlier one, and returns whether any of those is an
// error.
bool ReportClashesAmongFiles(const Options& options, absl::Span<const Input> inputs,
                             absl::Span<v1::TranslateResponse> responses) {
  const Backend* writer =
      BuiltinCatalog()->backends.Find(SplitTarget(*BuiltinCatalog(), options.to).format);
  if (inputs.size() < 2 || writer == nullptr) return false;
  std::vector<WrittenDocument> documents;
  std::vector<size_t> owners;
  for (size_t i = 0; i < responses.size(); ++i) {
    for (const v1::Document& document : responses[i].documents()) {
      documents.push_back({&document, &document == &*responses[i].documents().rbegin()});
      owners.push_back(i);
    }
  }
  // One for each input: the last, since a job's own document follows those that serve it.
  std::map<size_t, NameClash> clashes;
  for (NameClash& clash : FindNameClashes(documents, *writer)) {
    const size_t owner = owners[clash.later];
    if (owners[clash.earlier] != owner) clashes[owner] = std::move(clash);
  }
  // One stream is submitted at once, so a job is lost. Separate files may be submitted in turn.
  const bool one_stream = options.output_dir.empty() && !options.json;
  const Allowances allowances(options.allow);
  bool refused = false;
  for (const auto& [owner, clash] : clashes) {
    Report report;
    report.set_allowances(&allowances);
    report.Add({Code::kBehaviorDiffers, one_stream ? v1::IMPACT_RESULT : v1::IMPACT_HANDLING},
               "name",
               absl::StrCat(Quoted(inputs[owners[clash.earlier]].label), " makes ", clash.object,
                            " too, and only one of that name can exist"),
               "rename one in its file, or convert it alone with --name");
    if (options.strict) report.RefuseLoss();
    report.EnforceRefusals();
    refused = refused || report.has_errors();
    for (v1::Diagnostic& each : report.Release())
      *responses[owner].add_diagnostics() = std::move(each);
  }
  return refused;
}

// Errors first, then by line, and what has no line last.
bool ComesFirst(const v1::Diagnostic* a, const v1::Diagnostic* b) {
  return std::tuple(!IsError(*a), a->line() == 0, a->line()) <
         std::tuple(!IsError(*b), b->line() == 0, b->line());
}

// Keeps only the response's diagnostics, sorted, since a daemon's refusal carries no more. A
// refusal then looks the same with and without --server. Returns `status` if no diagnostic explains
// it.
template <typename Response>
absl::Status ReduceToRefusal(const absl::Status& status, Response& response) {
  Diagnostics diagnostics = std::move(*response.mutable_diagnostics());
  if (std::none_of(diagnostics.begin(), diagnostics.end(), IsError)) return status;
  std::stable_sort(diagnostics.pointer_begin(), diagnostics.pointer_end(), ComesFirst);
  response.Clear();
  *response.mutable_diagnostics() = std::move(diagnostics);
  return absl::OkStatus();
}

v1::Overrides OverridesOf(const Options& options) {
  v1::Overrides overrides;
  overrides.set_name(options.name);
  overrides.set_namespace_(options.name_space);
  overrides.set_queue(options.queue);
  for (const std::string& flag : options.labels)
    (*overrides.mutable_labels())[flag.substr(0, flag.find('='))] = flag.substr(flag.find('=') + 1);
  return overrides;
}

// The job would stop for the lack of one, but only once its turn has come.
absl::Status CheckVariables(const v1::TranslateResponse& response) {
  for (const v1::Requirement& each : response.requirements()) {
    if (each.kind() == v1::REQUIREMENT_KIND_VARIABLE &&
        std::getenv(each.name().c_str()) == nullptr)  // NOLINT(concurrency-mt-unsafe)
      return Refusal(absl::StrCat("the job needs the variable ", each.name(), ", which is not set"),
                     "export it, as the hint above says");
  }
  return absl::OkStatus();
}

// Slurm runs such jobs one after the other only if they have the same name.
bool WaitsForNamesakes(const v1::Job& job) {
  const google::protobuf::Struct* options = NativeConfigOf(job, "slurm");
  return options != nullptr && options->fields().contains("dependency") &&
         absl::StrContains(absl::AsciiStrToLower(options->fields().at("dependency").string_value()),
                           "singleton");
}

class CommandRunner {
 public:
  CommandRunner(const Options& options, v1::Submission submission, const Translator& translator,
                const Reporter& reporter)
      : options_(options),
        submission_(std::move(submission)),
        translator_(translator),
        reporter_(reporter) {}

  absl::StatusOr<ExitCode> Convert() const {
    JOBGLOT_ASSIGN_OR_RETURN(const std::vector<Input> inputs, ReadInputs());
    std::vector<v1::TranslateResponse> responses(inputs.size());
    bool refused = false;
    for (size_t i = 0; i < inputs.size(); ++i) {
      const absl::Status status = translator_.translate(TranslateRequest(inputs[i]), responses[i]);
      if (!status.ok()) JOBGLOT_RETURN_IF_ERROR(ReduceToRefusal(status, responses[i]));
      refused = refused || !status.ok();
    }
    if (ReportClashesAmongFiles(options_, inputs, absl::MakeSpan(responses))) refused = true;
    for (size_t i = 0; i < inputs.size(); ++i) {
      const Diagnostics& found = responses[i].diagnostics();
      if (!options_.json || absl::c_any_of(found, IsError)) reporter_.Show(inputs[i], found);
    }
    if (!refused) JOBGLOT_RETURN_IF_ERROR(Deliver(inputs, responses));
    for (v1::TranslateResponse& response : responses) {
      if (refused) response.clear_documents();
      if (options_.json) JOBGLOT_RETURN_IF_ERROR(PrintJson(response));
    }
    return refused ? ExitCode::kRefused : ExitCode::kSuccess;
  }

  absl::StatusOr<ExitCode> Validate() const {
    JOBGLOT_ASSIGN_OR_RETURN(const std::vector<Input> inputs, ReadInputs());
    bool valid = true;
    for (const Input& input : inputs) {
      v1::ValidateResponse response;
      const absl::Status status = translator_.validate(ValidateRequest(input), response);
      if (!status.ok()) {
        JOBGLOT_RETURN_IF_ERROR(ReduceToRefusal(status, response));
        response.set_valid(false);
      }
      valid = valid && response.valid();
      if (options_.json) {
        JOBGLOT_RETURN_IF_ERROR(PrintJson(response));
      } else {
        reporter_.Show(input, response.diagnostics());
        if (status.ok()) PrintVerdicts(input, response);
      }
    }
    return valid ? ExitCode::kSuccess : ExitCode::kRefused;
  }

  absl::StatusOr<ExitCode> Run() const {
    const std::string format = options_.to.substr(0, options_.to.find(':'));
    JOBGLOT_ASSIGN_OR_RETURN(const std::unique_ptr<Manager> manager, ManagerFor(format, reporter_));
    JOBGLOT_ASSIGN_OR_RETURN(const std::vector<Input> inputs, ReadInputs());
    v1::TranslateRequest request = TranslateRequest(inputs.front());
    if (options_.name.empty()) {
      JOBGLOT_ASSIGN_OR_RETURN(*request.mutable_overrides()->mutable_name(),
                               FreshName(inputs.front()));
    }
    v1::TranslateResponse response;
    const absl::Status status = translator_.translate(request, response);
    if (!status.ok()) JOBGLOT_RETURN_IF_ERROR(ReduceToRefusal(status, response));
    reporter_.Show(inputs.front(), response.diagnostics());
    if (!status.ok()) return ExitCode::kRefused;
    // On Ray, the variables are the nodes'.
    if (format != "ray") JOBGLOT_RETURN_IF_ERROR(CheckVariables(response));
    CatchInterrupts();
    const FileTime submitted = FileTime::clock::now();
    JOBGLOT_ASSIGN_OR_RETURN(const Words ids, manager->Submit(response.documents()));
    if (!options_.detach || WasInterrupted())
      return Follow(*manager, format, ids, submitted, translator_, reporter_);
    for (const std::string& id : ids) Print(id + "\n");
    return ExitCode::kSuccess;
  }

  absl::StatusOr<ExitCode> ShowStatuses() const {
    JOBGLOT_ASSIGN_OR_RETURN(const std::vector<Input> inputs, ReadInputs());
    bool refused = false;
    for (const Input& input : inputs) {
      v1::TranslateStatusRequest request;
      *request.mutable_source() = input.document;
      v1::TranslateStatusResponse response;
      const absl::Status status = translator_.translate_status(request, response);
      if (!status.ok()) JOBGLOT_RETURN_IF_ERROR(ReduceToRefusal(status, response));
      refused = refused || !status.ok();
      if (!options_.json || !status.ok()) reporter_.Show(input, response.diagnostics());
      if (options_.json) JOBGLOT_RETURN_IF_ERROR(PrintJson(response));
      for (int i = 0; !options_.json && i < response.statuses_size(); ++i)
        Print(absl::StrCat(Printable(absl::StrCat(response.statuses(i).id(), ": ",
                                                  ProgressText(response.statuses(i)))),
                           "\n"));
    }
    return refused ? ExitCode::kRefused : ExitCode::kSuccess;
  }

  absl::StatusOr<ExitCode> ListProfiles() const {
    v1::ListProfilesResponse response;
    JOBGLOT_RETURN_IF_ERROR(translator_.list_profiles({}, response));
    if (options_.json) JOBGLOT_RETURN_IF_ERROR(PrintJson(response));
    for (int i = 0; !options_.json && i < response.profiles_size(); ++i) {
      const v1::ProfileInfo& profile = response.profiles(i);
      Print(absl::StrCat(
          profile.name(), ": ",
          profile.managers().empty() ? "any manager" : absl::StrJoin(profile.managers(), ", "),
          profile.state() == v1::SOURCE_STATE_STALE ? " (stale)\n" : "\n"));
    }
    return ExitCode::kSuccess;
  }

  absl::StatusOr<ExitCode> ListBackends() const {
    v1::ListBackendsResponse response;
    JOBGLOT_RETURN_IF_ERROR(translator_.list_backends({}, response));
    if (options_.json) {
      JOBGLOT_RETURN_IF_ERROR(PrintJson(response));
      return ExitCode::kSuccess;
    }
    int width = 0;
    for (const v1::BackendInfo& backend : response.backends()) {
      width = std::max(width, static_cast<int>(backend.name().size()));
    }
    for (const v1::BackendInfo& backend : response.backends()) {
      const bool down = backend.health() == v1::BACKEND_HEALTH_NOT_SERVING;
      const char* health = backend.health() == v1::BACKEND_HEALTH_SERVING ? "up" : "";
      Print(absl::StrFormat("%-*s  %-4s %-5s  %-4s  %s\n", width, backend.name(),
                            backend.reads() ? "read" : "", backend.writes() ? "write" : "",
                            down ? "down" : health,
                            down ? backend.health_reason() : backend.description()));
    }
    return ExitCode::kSuccess;
  }

  absl::StatusOr<ExitCode> ListQueues() const {
    v1::ListQueuesRequest request;
    request.set_namespace_(options_.name_space);
    request.set_profile(options_.profile);
    v1::ListQueuesResponse response;
    JOBGLOT_RETURN_IF_ERROR(translator_.list_queues(request, response));
    if (options_.json) {
      JOBGLOT_RETURN_IF_ERROR(PrintJson(response));
    } else if (response.queues().empty()) {
      reporter_.Say(v1::SEVERITY_INFO, "no queues are known there",
                    "load a description of the cluster with --config, and name its --profile if "
                    "one claims it");
    } else {
      for (const v1::Queue& queue : response.queues()) Print(QueueText(queue));
    }
    return ExitCode::kSuccess;
  }

 private:
  absl::StatusOr<std::vector<Input>> ReadInputs() const {
    std::vector<Input> inputs;
    if (!options_.submit_command.empty()) {
      JOBGLOT_ASSIGN_OR_RETURN(inputs.emplace_back(), ReadSubmittedScript(options_));
    }
    for (const std::string& file : options_.files) {
      JOBGLOT_ASSIGN_OR_RETURN(inputs.emplace_back(), ReadInput(file, options_.from));
    }
    for (Input& input : inputs) input.document.set_encoding(options_.encoding);
    return inputs;
  }

  template <typename Request>
  Request RequestFor(const Input& input) const {
    Request request;
    *request.mutable_source() = input.document;
    request.set_source_profile(options_.source_profile);
    request.mutable_allow()->Add(options_.allow.begin(), options_.allow.end());
    if (submission_.ByteSizeLong() > 0) *request.mutable_submission() = submission_;
    return request;
  }

  // A request with the fields that Translate and Validate have in common.
  template <typename Request>
  Request WritingRequestFor(const Input& input) const {
    auto request = RequestFor<Request>(input);
    request.set_image(options_.image);
    request.set_strict(options_.strict);
    if (v1::Overrides overrides = OverridesOf(options_); overrides.ByteSizeLong() > 0)
      *request.mutable_overrides() = std::move(overrides);
    for (const std::string& flag : options_.volumes) {
      v1::FolderClaim& volume = *request.add_volumes();
      volume.set_claim(flag.substr(0, flag.find(':')));
      volume.set_path(flag.substr(flag.find(':') + 1));
    }
    return request;
  }

  v1::TranslateRequest TranslateRequest(const Input& input) const {
    auto request = WritingRequestFor<v1::TranslateRequest>(input);
    request.set_target(options_.to);
    request.set_profile(options_.profile);
    return request;
  }

  v1::ValidateRequest ValidateRequest(const Input& input) const {
    auto request = WritingRequestFor<v1::ValidateRequest>(input);
    for (const std::string& format : TargetFormats(input)) {
      v1::Target& target = *request.add_targets();
      target.set_format(format);
      target.set_profile(options_.profile);
    }
    return request;
  }

  // The job's own name or else its file's, with a random end. Empty if it must keep its name.
  absl::StatusOr<std::string> FreshName(const Input& input) const {
    constexpr size_t kLongestStem = 40;
    v1::DetranslateResponse read;
    auto request = RequestFor<v1::DetranslateRequest>(input);
    request.add_allow("all");
    // If the file cannot be read, Translate will say why.
    if (!translator_.detranslate(request, read).ok() || WaitsForNamesakes(read.jobs(0))) return "";
    if (read.jobs_size() > 1) {
      return Refusal(absl::StrCat(input.label, " holds ", read.jobs_size(),
                                  " jobs, and only one is run at a time"),
                     "give each job a file of its own");
    }
    std::string stem = read.jobs(0).name();
    if (stem.empty()) stem = std::filesystem::path(input.document.name()).stem();
    return absl::StrFormat("%s-%05x", ToDnsLabel(stem.empty() ? "job" : stem, kLongestStem),
                           std::random_device()() % 0x100000);
  }

  // A profile belongs to a target, so with a profile the file's own format has to be spelled out.
  std::vector<std::string> TargetFormats(const Input& input) const {
    if (!options_.targets.empty() || options_.profile.empty()) return options_.targets;
    v1::DetranslateResponse read;
    auto request = RequestFor<v1::DetranslateRequest>(input);
    request.add_allow("all");
    // If the file cannot be read, Validate will say why.
    if (!translator_.detranslate(request, read).ok()) return {};
    return {read.format()};
  }

  static void PrintVerdicts(const Input& input, const v1::ValidateResponse& response) {
    const auto line = [&input](bool valid) {
      return absl::StrCat(input.label, valid ? ": valid" : ": not valid");
    };
    if (response.verdicts().empty()) Print(line(response.valid()) + "\n");
    for (const v1::Verdict& verdict : response.verdicts()) {
      Print(absl::StrCat(line(verdict.valid()), " for ", verdict.target().format(), "\n"));
      for (const v1::Admission& admission : verdict.admissions()) Print(AdmissionText(admission));
    }
  }

  absl::Status Deliver(absl::Span<const Input> inputs,
                       absl::Span<const v1::TranslateResponse> responses) const {
    std::vector<v1::Document> documents;
    for (const v1::TranslateResponse& response : responses) {
      documents.insert(documents.end(), response.documents().begin(), response.documents().end());
    }
    if (options_.output_dir.empty()) {
      return options_.json ? absl::OkStatus() : PrintDocuments(documents);
    }
    std::vector<std::string> kept = options_.config_paths;
    kept.insert(kept.end(), options_.includes.begin(), options_.includes.end());
    for (const Input& input : inputs) kept.push_back(input.path);
    JOBGLOT_ASSIGN_OR_RETURN(const std::vector<std::string> paths,
                             WriteDocuments(options_.output_dir, documents, kept, options_.force));
    for (const std::string& path : paths) {
      if (!options_.json) Print(path + "\n");
    }
    return absl::OkStatus();
  }

  absl::Status PrintDocuments(absl::Span<const v1::Document> documents) const {
    std::string separator;
    if (documents.size() > 1) {
      JOBGLOT_ASSIGN_OR_RETURN(separator, TargetSeparator());
      if (separator.empty()) {
        return Refusal(absl::StrCat("these are ", documents.size(), " separate ", options_.to,
                                    " documents, which cannot be submitted as one file"),
                       "use --output-dir DIR to get a file for each, or --json");
      }
    }
    std::string text;
    for (const v1::Document& document : documents) {
      if (!text.empty()) absl::StrAppend(&text, absl::EndsWith(text, "\n") ? "" : "\n", separator);
      text += document.content();
    }
    Print(text);
    return absl::OkStatus();
  }

  absl::StatusOr<std::string> TargetSeparator() const {
    v1::ListBackendsResponse response;
    JOBGLOT_RETURN_IF_ERROR(translator_.list_backends({}, response));
    const std::string format = SplitTarget(*BuiltinCatalog(), options_.to).format;
    for (const v1::BackendInfo& backend : response.backends()) {
      if (backend.name() == format) return backend.document_separator();
    }
    return std::string();
  }

  const Options& options_;
  const v1::Submission submission_;
  const Translator& translator_;
  const Reporter& reporter_;
};

}  // namespace

absl::StatusOr<ExitCode> RunCommand(const Options& options, const Reporter& reporter) {
  if (options.command == Command::kConfigCheck) return CheckConfig(options, reporter);
  if (options.command == Command::kConfigStatus) return ShowConfigStatus(options, reporter);
  if (options.command == Command::kSchema) return PrintSchema(options);
  if (options.command == Command::kProfileInit) return InitProfile(options, reporter);
  JOBGLOT_ASSIGN_OR_RETURN(const Translator translator, options.server.address.empty()
                                                            ? MakeLocalTranslator(options, reporter)
                                                            : MakeRemoteTranslator(options.server));
  JOBGLOT_ASSIGN_OR_RETURN(v1::Submission submission, ReadSubmission(options));
  const CommandRunner runner(options, std::move(submission), translator, reporter);
  const std::map<Command, absl::StatusOr<ExitCode> (CommandRunner::*)() const> methods = {
      {Command::kConvert, &CommandRunner::Convert},
      {Command::kValidate, &CommandRunner::Validate},
      {Command::kRun, &CommandRunner::Run},
      {Command::kStatus, &CommandRunner::ShowStatuses},
      {Command::kBackends, &CommandRunner::ListBackends},
      {Command::kQueues, &CommandRunner::ListQueues},
      {Command::kProfileList, &CommandRunner::ListProfiles}};
  return (runner.*methods.at(options.command))();
}

}  // namespace jobglot::cli
