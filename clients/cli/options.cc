#include "clients/cli/options.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <memory>

#include "CLI/App.hpp"
#include "CLI/Config.hpp"
#include "CLI/Formatter.hpp"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "clients/cli/reporter.h"
#include "support/completion.h"
#include "support/shared_flags.h"
#include "translators/core/encoding.h"
#include "translators/core/names.h"
#include "translators/engine/catalog.h"
#include "translators/engine/submission.h"

namespace jobglot::cli {
namespace {

constexpr const char* kConvertExamples = R"(
  jobglot convert - --to FORMAT --image python:3.12 --strict < FILE
  jobglot convert jobs/* --to FORMAT --config site.yaml --profile hpc --output-dir out
  jobglot convert --to FORMAT --submit-dir . --volume lab:/lab -- sbatch -N2 FILE ARGUMENT
)";

constexpr const char* kValidateExamples = R"(
  jobglot validate FILE
  jobglot validate jobs/* --target FORMAT --target FORMAT --strict
)";

constexpr const char* kRunFooter = R"(Examples:
  jobglot run FILE --to slurm
  jobglot run FILE --to kubernetes --image python:3.12 --detach

Ctrl-C cancels the job. Exit status: the job's own, or 1 if it fails without one or is refused, or
130 if it was interrupted.)";

constexpr const char* kInitExamples = R"(Examples:
  kubectl get nodes --output yaml | jobglot profile init --name cloud > cloud.yaml
  for each in partition node config; do scontrol show $each; done | jobglot profile init --name hpc
)";

constexpr const char* kCheckFooter = R"(Examples:
  jobglot config check profiles.yaml
  jobglot config check --team --allow-env 'SITE_*' --config /etc/jobglot team-a/
  kustomize build . | jobglot config check - --namespace team-a

Exit status: 0 if every source is current, 1 if one is not, 2 for a wrong call.)";

constexpr const char* kStatusFooter = R"(Examples:
  jobglot config status
  jobglot config status --server jobglot.jobglot.svc:50051 --namespace team-a
  jobglot config status --config /etc/jobglot --json

Exit status: 0 if every source shown is current and no watch is disconnected, 1 if not or if the
daemon does not answer, 2 for a wrong call.)";

// One example for each built-in format, and then `more`.
std::string Footer(absl::string_view more) {
  std::string text = "Examples:";
  const std::shared_ptr<const Catalog> catalog = BuiltinCatalog();
  for (const auto& backend : catalog->backends.all()) {
    const BackendTraits& format = backend->traits;
    absl::StrAppend(&text, "\n  jobglot convert FILE --to ", format.name, " > job",
                    format.file_extension);
  }
  return absl::StrCat(text, more);
}

support::CandidatesByType CompletionCandidates() {
  std::string formats;
  const std::shared_ptr<const Catalog> catalog = BuiltinCatalog();
  for (const auto& backend : catalog->backends.all())
    absl::StrAppend(&formats, backend->name(), "\t", backend->traits.description, "\n");
  return {{"FORMAT", formats}, {"CODE[:PATH]", "all\tEvery finding that can be allowed\n"}};
}

// An option whose value goes into a request, where strings must be UTF-8.
template <typename Value>
CLI::Option* AddText(CLI::App& command, const char* name, const char* placeholder, Value& value,
                     const char* help) {
  return command.add_option(name, value, help)
      ->type_name(placeholder)
      ->allow_extra_args(false)
      ->check([](const std::string& text) -> std::string {
        return IsUtf8(text) ? "" : "the value is not UTF-8";
      });
}

std::string CheckNotEmpty(const std::string& text) {
  return text.empty() ? "the value is empty" : "";
}

CLI::Option* AddConfigPaths(CLI::App& command, Options& options, const char* help) {
  return command.add_option("--config", options.config_paths, help)
      ->type_name("PATH")
      ->allow_extra_args(false);
}

void AddOutputOptions(CLI::App& command, Options& options) {
  command.add_flag("--json", options.json, "Print the response message as JSON");
  command.add_option("--color", options.color, "When to colour diagnostics (default: auto)")
      ->type_name("WHEN")
      ->check(CLI::IsMember({"auto", "always", "never"}));
}

void AddTlsOptions(CLI::App& command, ServerAccess& server) {
  constexpr const char* kGroup = "TLS, for --server";
  const auto add_file = [&](const char* name, std::string& path, const char* help) {
    return command.add_option(name, path, help)
        ->type_name("FILE")
        ->check(CheckNotEmpty)
        ->group(kGroup);
  };
  command.add_flag("--tls", server.tls, "Use TLS, and trust the system's authorities")
      ->group(kGroup);
  add_file("--tls-ca", server.ca_path, "Use TLS, and trust these authorities");
  CLI::Option* cert = add_file("--tls-cert", server.cert_path, "This client's certificate chain");
  cert->needs(add_file("--tls-key", server.key_path, "Its private key")->needs(cert));
}

void AddCommonOptions(CLI::App& command, Options& options, bool has_default_server = false) {
  CLI::Option* config = AddConfigPaths(command, options, "A file or folder of profiles and queues");
  AddText(command, "--server", "HOST:PORT", options.server.address, "Ask a running jobglotd")
      ->check(CheckNotEmpty)
      ->excludes(config);
  AddOutputOptions(command, options);
  AddTlsOptions(command, options.server);
  if (has_default_server) return;
  for (const char* name : {"--tls", "--tls-ca", "--tls-cert"})
    command.get_option(name)->needs("--server");
}

void AddOverrideOptions(CLI::App& command, Options& options) {
  const auto add = [&](const char* name, const char* placeholder, auto& value, const char* help) {
    return AddText(command, name, placeholder, value, help)
        ->check(CheckNotEmpty)
        ->group("In place of what the files say");
  };
  add("--name", "NAME", options.name, "The job's name, if there is only one");
  add("-n,--namespace", "NAME", options.name_space, "The jobs' namespace");
  add("--queue", "NAME", options.queue, "The jobs' queue");
  add("--label", "KEY=VALUE", options.labels, "A label for the jobs")
      ->check([](const std::string& text) {
        const bool has_key = absl::StrContains(text, '=') && text.front() != '=';
        return has_key ? "" : "write it as KEY=VALUE, such as team=vision";
      });
}

void AddInputOptions(CLI::App& command, Options& options) {
  command
      .add_option("FILE", options.files,
                  "Job files; - is standard input. Or: -- sbatch OPTION... FILE ARGUMENT...")
      ->type_name("");
  AddText(command, "-f,--from", "FORMAT", options.from, "The files' format (default: detected)");
  AddText(command, "--encoding", "NAME", options.encoding,
          "How the files were saved (default: UTF-8)")
      ->check(CheckNotEmpty);
  AddText(command, "--image", "REF", options.image, "The image for containers that name none");
  AddText(command, "--profile", "NAME", options.profile, "The site that the job goes to");
  AddText(command, "--source-profile", "NAME", options.source_profile,
          "The site that the files came from");
  command.add_flag("--strict", options.strict, "Refuse any loss: warnings become errors");
  AddText(command, "--allow", "CODE[:PATH]", options.allow,
          "Accept such findings as warnings; or all");
  AddText(command, "--submit-dir", "DIR", options.submit_dir,
          "The folder that the job would be submitted from")
      ->check(CheckNotEmpty);
  AddText(command, "--include", "FILE", options.includes,
          "A small file that travels with the job, into that folder");
  AddText(command, "--volume", "CLAIM:PATH", options.volumes, "A claim that holds this folder")
      ->check([](const std::string& text) {
        return absl::StrContains(text, ':') ? "" : "write it as CLAIM:PATH, such as lab:/scratch";
      });
  AddOverrideOptions(command, options);
  AddCommonOptions(command, options);
  // A daemon has its own limits, which a client cannot change.
  for (CLI::Option* limit : support::AddLimitFlags(command, options.limits))
    limit->excludes("--server");
}

CLI::App& AddCommand(CLI::App& app, Options& options, Command command, const char* name,
                     const char* help) {
  return *app.add_subcommand(name, help)->callback([&options, command] {
    options.command = command;
  });
}

void AddCommands(CLI::App& app, Options& options) {
  CLI::App& convert =
      AddCommand(app, options, Command::kConvert, "convert", "Translate job files to a format");
  AddText(convert, "-t,--to", "FORMAT", options.to, "The format to write")->required();
  convert.add_option("-o,--output-dir", options.output_dir, "Write each document to a file here")
      ->type_name("DIR")
      ->check(CheckNotEmpty);
  convert.add_flag("--force", options.force, "Replace files there that have other content")
      ->needs("--output-dir");
  AddInputOptions(convert, options);
  convert.footer(Footer(kConvertExamples));

  CLI::App& validate = AddCommand(app, options, Command::kValidate, "validate",
                                  "Check job files, and whether other formats take them");
  AddText(validate, "-t,--target", "FORMAT", options.targets,
          "A format to check for (default: the file's own)");
  AddInputOptions(validate, options);
  validate.footer(absl::StrCat("Examples:", kValidateExamples));

  AddCommonOptions(AddCommand(app, options, Command::kBackends, "backends", "List the formats"),
                   options);

  CLI::App& queues = AddCommand(app, options, Command::kQueues, "queues",
                                "List a cluster's queues and their flavors");
  AddText(queues, "-n,--namespace", "NAME", options.name_space,
          "Only this namespace (default: all)");
  AddText(queues, "--profile", "NAME", options.profile, "The site (default: the default cluster)");
  AddCommonOptions(queues, options);
  queues.footer("Examples:\n  jobglot queues --config sites --profile hpc\n");
}

// Without a file, the command reads standard input.
void AddPrintedFiles(CLI::App& command, Options& options, const char* help) {
  command.add_option("FILE", options.files, help)->type_name("");
}

void AddRunCommands(CLI::App& app, Options& options) {
  CLI::App& run = AddCommand(app, options, Command::kRun, "run",
                             "Translate a job, submit it and follow it to its end");
  AddText(run, "-t,--to", "FORMAT", options.to, "The manager to run it on")->required();
  run.add_flag("-d,--detach", options.detach, "Print the job's ID, and leave it running");
  AddInputOptions(run, options);
  run.remove_option(run.get_option("--json"));
  run.footer(kRunFooter);

  CLI::App& status = AddCommand(app, options, Command::kStatus, "status",
                                "Say in neutral terms what a manager says of its jobs");
  AddPrintedFiles(status, options, "The manager's output (default: standard input)");
  AddText(status, "-f,--from", "FORMAT", options.from, "The manager (default: detected)");
  AddCommonOptions(status, options);
  status.footer(
      "Examples:\n  scontrol --details show job | jobglot status\n"
      "  kubectl get jobs,pods --output json | jobglot status --json\n");
}

void AddSetupCommands(CLI::App& app, Options& options) {
  CLI::App& group = *app.add_subcommand("profile", "List profiles, or write a first one");
  group.require_subcommand(1);
  group.footer(kInitExamples);
  CLI::App& list = AddCommand(group, options, Command::kProfileList, "list", "List the profiles");
  AddCommonOptions(list, options);
  list.footer("Examples:\n  jobglot profile list --config sites\n");
  CLI::App& init = AddCommand(group, options, Command::kProfileInit, "init",
                              "Write a first profile from the output of scontrol or kubectl");
  AddPrintedFiles(init, options, "That output (default: standard input)");
  AddText(init, "--name", "NAME", options.name, "The profile's name (default: cluster)")
      ->check(CheckNotEmpty);
  init.footer(kInitExamples);

  CLI::App& schema = AddCommand(app, options, Command::kSchema, "schema",
                                "Print JSON Schema for editors, or the API's OpenAPI document");
  schema.add_option("KIND", options.schema, "Of job files, of configuration or of the API")
      ->type_name("")
      ->required()
      ->check(CLI::IsMember({"job", "config", "api"}));
  schema.footer("Examples:\n  jobglot schema job > job.schema.json\n");
}

void AddConfigCommands(CLI::App& app, Options& options) {
  CLI::App& group = *app.add_subcommand("config", "Check configuration, or show what is served");
  group.require_subcommand(1);
  group.footer("Examples:\n  jobglot config check profiles.yaml\n  jobglot config status\n");

  CLI::App& check = AddCommand(group, options, Command::kConfigCheck, "check",
                               "Check configuration as the daemon would");
  check
      .add_option("PATH", options.files,
                  "Files, folders or ConfigMap manifests; - is standard input")
      ->type_name("")
      ->required();
  AddText(check, "-n,--namespace", "NAME", options.name_space,
          "For ConfigMaps that name none (default: default)");
  check.add_flag("--team", options.team, "Hold plain files to what teams are allowed");
  AddConfigPaths(check, options, "The operator's files, which profiles may extend");
  AddOutputOptions(check, options);
  support::AddPolicyFlags(check, options.policy);
  check.footer(kCheckFooter);

  CLI::App& status = AddCommand(group, options, Command::kConfigStatus, "status",
                                "Show what is served of each source, and why");
  AddText(status, "-n,--namespace", "NAME", options.name_space,
          "Only this namespace's ConfigMaps (default: all sources)");
  AddCommonOptions(status, options, /*has_default_server=*/true);
  status.get_option("--server")->default_str(kDefaultServer);
  status.footer(kStatusFooter);
}

// The program, and each command that was recognised below it.
std::vector<const CLI::App*> ChosenCommands(const CLI::App& app) {
  std::vector<const CLI::App*> chosen = {&app};
  while (!chosen.back()->get_subcommands().empty())
    chosen.push_back(chosen.back()->get_subcommands().front());
  return chosen;
}

ExitCode WrongCall(const CLI::App& app, absl::string_view problem) {
  std::cerr << "jobglot: error: " << Printable(problem) << "\n  hint: see ";
  for (const CLI::App* command : ChosenCommands(app)) std::cerr << command->get_name() << " ";
  std::cerr << "--help\n";
  return ExitCode::kWrongCall;
}

std::string UnknownCommand(const CLI::App& app, absl::string_view word) {
  std::vector<absl::string_view> names;
  for (const CLI::App* command : app.get_subcommands(nullptr)) {
    names.emplace_back(command->get_name());
  }
  return absl::StrCat("unknown command ", Quoted(word), "; ", SuggestName(word, names));
}

// A job file may itself be called sbatch, but it is then no program.
bool IsSubmitCommand(const char* word) {
  std::error_code unknown;
  const bool is_job_file =
      std::filesystem::is_regular_file(word, unknown) && access(word, X_OK) != 0;
  return !is_job_file && !FindSubmitCommand(BuiltinCatalog()->backends, word).empty();
}

// Takes "--" and a submit command's line off the end of the arguments, if they are there.
std::vector<std::string> TakeSubmitCommand(int& argc, const char* const* argv) {
  const char* const* end = argv + argc;
  const char* const* dashes = std::find(argv, end, absl::string_view("--"));
  if (end - dashes < 2 || !IsSubmitCommand(dashes[1])) return {};
  argc = static_cast<int>(dashes - argv);
  return {dashes + 1, end};
}

// What is wrong with the choice of jobs to read, or empty.
absl::string_view InputProblem(const Options& options) {
  const bool reads_jobs = options.command == Command::kConvert ||
                          options.command == Command::kValidate || options.command == Command::kRun;
  if (std::count(options.files.begin(), options.files.end(), "-") > 1)
    return "standard input can be read only once";
  if (options.command == Command::kRun && options.files.size() > 1) return "run takes one file";
  if (reads_jobs && !options.name.empty() && options.files.size() > 1)
    return "--name is for one job, so give one file with it";
  if (options.submit_command.empty())
    return reads_jobs && options.files.empty() ? "FILE is required" : "";
  if (!reads_jobs) return "this command reads no job, so it takes no submit command";
  if (!options.files.empty()) return "the submit command names the file, so name none before --";
  return std::all_of(options.submit_command.begin(), options.submit_command.end(), IsUtf8)
             ? ""
             : "the submit command's line is not UTF-8";
}

}  // namespace

std::variant<Options, ExitCode> ParseOptions(int argc, const char* const* argv) {
  Options options;
  CLI::App app("Translates jobs between cluster managers.", "jobglot");
  app.set_version_flag("--version", "jobglot " JOBGLOT_VERSION);
  app.require_subcommand(1);
  app.get_formatter()->column_width(36);
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  AddCommands(app, options);
  AddRunCommands(app, options);
  AddConfigCommands(app, options);
  AddSetupCommands(app, options);
  app.footer(Footer(kValidateExamples) +
             "\nExit status: 0 for success, 1 for a refused input, 2 for a wrong call.");
  if (support::AnswerCompletion(app, argc, argv, CompletionCandidates())) return ExitCode::kSuccess;
  options.submit_command = TakeSubmitCommand(argc, argv);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return ExitCode::kSuccess;
  } catch (const CLI::ParseError& error) {
    const std::vector<const CLI::App*> chosen = ChosenCommands(app);
    if (chosen.back()->get_subcommands(nullptr).empty()) return WrongCall(app, error.what());
    const std::vector<std::string> words = chosen.back()->remaining();
    return WrongCall(app, words.empty() ? "no command was given"
                                        : UnknownCommand(*chosen.back(), words.front()));
  }
  if (options.files.empty() &&
      (options.command == Command::kStatus || options.command == Command::kProfileInit)) {
    if (isatty(STDIN_FILENO) != 0)
      return WrongCall(app, "give the manager's output in a file, or through a pipe");
    options.files.emplace_back("-");
  }
  if (const absl::string_view problem = InputProblem(options); !problem.empty())
    return WrongCall(app, problem);
  return options;
}

}  // namespace jobglot::cli
