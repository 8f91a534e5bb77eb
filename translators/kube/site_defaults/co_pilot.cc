#include "translators/kube/site_defaults/co_pilot.h"

#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "translators/core/command_line.h"
#include "translators/core/references.h"
#include "translators/document/edit.h"
#include "translators/emulation/runtime_call.h"
#include "translators/kube/pod/fields.h"
#include "translators/kube/pod/syntax.h"
#include "translators/kube/site_defaults/embedded.h"
#include "translators/shell/blocks.h"
#include "translators/shell/container_call.h"
#include "translators/shell/quoting.h"

namespace jobglot::site_defaults {
namespace {

using document::Node;
using Transfers = google::protobuf::RepeatedPtrField<v1::Transfer>;
using Words = std::vector<std::string>;

constexpr absl::string_view kDownloader = "downloader";
constexpr absl::string_view kUploader = "uploader";
// The main containers and the uploader signal to each other through files in this folder. The
// uploader makes "ready" there once it listens for SIGTERM.
constexpr absl::string_view kUploadFolder = "/.jobglot-upload";

std::string FolderOf(const std::string& own, const std::string& fallback) {
  return std::string(absl::StripSuffix(own.empty() ? fallback : own, "/"));
}

std::string LocalPath(const std::string& folder, const v1::Transfer& transfer) {
  return absl::StrCat(folder, transfer.path().empty() ? "" : "/", transfer.path());
}

Words FillIn(Words command, const std::string& folder, const v1::Transfer& transfer) {
  const std::string path = LocalPath(folder, transfer);
  for (std::string& word : command) {
    word = absl::StrReplaceAll(word, {{"{uri}", transfer.uri()}, {"{path}", path}});
  }
  return command;
}

Words ScriptFor(const Words& command, const std::string& folder, const Transfers& transfers,
                absl::string_view body, absl::string_view name, absl::string_view argument) {
  std::string script = "transfers() {\n";
  for (const v1::Transfer& transfer : transfers) {
    absl::StrAppend(&script, "  copy ", shell::Quote(LocalPath(folder, transfer)), " ",
                    shell::QuoteWords(FillIn(command, folder, transfer)), "\n");
  }
  absl::StrAppend(&script, "}\n", body);
  return {"/bin/sh", "-c", std::move(script), std::string(name), std::string(argument)};
}

Words DownloadWords(const CoPilot& pilot, const std::string& folder, const Transfers& inputs) {
  const Words flyte = {"/bin/flyte-copilot", "download", "--from-remote",  "{uri}",
                       "--to-output-prefix", "{uri}",    "--to-local-dir", "{path}"};
  return ScriptFor(pilot.download_command.empty() ? flyte : pilot.download_command, folder, inputs,
                   shell::MarkedOnce<embedded::kDownloadSh>("download"), kDownloader,
                   absl::StrCat(pilot.download_seconds));
}

Words UploadWords(const CoPilot& pilot, const std::string& folder, const Transfers& outputs) {
  if (!pilot.upload_command.empty()) {
    return ScriptFor(pilot.upload_command, folder, outputs,
                     shell::MarkedOnce<embedded::kUploadSh>("upload"), kUploader, kUploadFolder);
  }
  // Flyte's own waits for the main container by itself.
  return FillIn(
      {"/bin/flyte-copilot", "sidecar", "--timeout", absl::StrCat(pilot.upload_seconds, "s"),
       "--to-raw-output", "{uri}", "--to-output-prefix", "{uri}", "--from-local-dir", "{path}"},
      folder, outputs[0]);
}

const Node* FindItem(Node& owner, absl::string_view list, absl::string_view key,
                     absl::string_view value) {
  for (const Node& item : ChildrenAt(owner, list)) {
    if (absl::StripSuffix(item.TextAt(key), "/") == value) return &item;
  }
  return nullptr;
}

// A volume that the first container has there already serves in place of a new one.
void MountFolder(const CoPilot& pilot, const std::string& volume, const std::string& folder,
                 Node& spec) {
  Node mount = pod::MapOf({{"name", volume}, {"mountPath", folder}});
  Node& primary = ChildrenAt(spec, "containers").front();
  if (const Node* own = FindItem(primary, "volumeMounts", "mountPath", folder)) {
    mount = *own;
  } else if (FindItem(spec, "volumes", "name", volume) == nullptr) {
    Node& added = spec.At("volumes").Append(pod::MapOf("name", volume));
    pod::AddText(added.Add("emptyDir", Node::Map()), "sizeLimit", pilot.storage);
  }
  for (Node& container : ChildrenAt(spec, "containers")) {
    if (FindItem(container, "volumeMounts", "mountPath", folder) != nullptr) continue;
    container.At("volumeMounts").Append(mount);
  }
}

// It sees what the first container sees, so that a URI may be a path on one of the job's volumes.
Node PilotContainer(const CoPilot& pilot, absl::string_view role, Words words,
                    const std::string& folder, Node& spec) {
  for (std::string& word : words) word = EscapeReferences(word);
  Node container = pod::MapOf({{"name", absl::StrCat(pilot.name, role)},
                               {"image", pilot.image},
                               {"imagePullPolicy", "IfNotPresent"}});
  container.Add("command", Node::StringList(words));
  for (const Node& source : pilot.env_from) container.At("envFrom").Append(source);
  Node amounts = Node::Map();
  pod::AddText(amounts, "cpu", pilot.cpu);
  pod::AddText(amounts, "memory", pilot.memory);
  pod::AddText(amounts, "ephemeral-storage", pilot.storage);
  if (!amounts.empty() && ChildrenAt(spec, "resources").empty()) {
    container.Add("resources", pod::MapOf("requests", amounts)).Add("limits", amounts);
  }
  container.Add("terminationMessagePolicy", "FallbackToLogsOnError");
  for (Node mount : ChildrenAt(ChildrenAt(spec, "containers").front(), "volumeMounts")) {
    if (mount.Find("subPathExpr") != nullptr) continue;  // It needs that container's variables.
    mount.Erase("mountPropagation");
    if (mount.TextAt("mountPath") == folder) {
      mount.Erase("readOnly");
      mount.Erase("recursiveReadOnly");
    }
    container.At("volumeMounts").Append(std::move(mount));
  }
  return container;
}

// The job waits for this, or a short one could end before the uploader can be told.
Node UploaderProbe() {
  const Words check = {"/bin/sh", "-c", absl::StrCat("test -e ", kUploadFolder, "/ready")};
  return pod::MapOf({{"exec", pod::MapOf("command", Node::StringList(check))},
                     {"periodSeconds", Node::Int(1)},
                     {"timeoutSeconds", Node::Int(10)},
                     {"failureThreshold", Node::Int(60)}});
}

// A container's command, without the comments and unedited helpers of a generated script.
Words ComparableCommand(const Node& container) {
  Words words;
  for (const Node& word : Below(container, {"command"}).children()) {
    const std::string text = UnescapeReferences(word.text());
    words.push_back(shell::FindBlocks(text).empty()
                        ? word.text()
                        : shell::CodeOutsideBlocks(text).value_or(text));
  }
  return words;
}

// Returns whether the container is new.
bool AddPilot(Node container, absl::string_view field, Node& spec, const Notes& notes) {
  const std::string name(container.TextAt("name"));
  for (const Node& word : ChildrenAt(container, "command")) {
    if (word.text().size() <= kMaxArgumentBytes) continue;
    notes.report().Add(Code::kLimitExceeded, field,
                       "these transfers make a command longer than the 128 KiB that Linux allows",
                       "move folders rather than single files");
  }
  const Node* present = FindItem(spec, "initContainers", "name", name);
  if (present == nullptr) present = FindItem(spec, "containers", "name", name);
  if (present == nullptr) {
    spec.At("initContainers").Append(std::move(container));
    notes.Added("co-pilot", absl::StrCat("the container ", Quoted(name)));
    return true;
  }
  if (ComparableCommand(container) != ComparableCommand(*present)) {
    notes.report().Add(Code::kFieldDropped, field,
                       absl::StrCat("the job has a container ", Quoted(name),
                                    " of its own, so none is added for this data"),
                       "rename or remove that container");
  }
  return false;
}

void AllowTimeToUpload(const CoPilot& pilot, Node& spec, const Notes& notes) {
  const Node* own = NodeAt(spec, {"terminationGracePeriodSeconds"});
  if (own == nullptr) {
    spec.Set("terminationGracePeriodSeconds", Node::Int(pilot.upload_seconds));
    notes.Added("co-pilot", absl::StrCat("a grace period of ", pilot.upload_seconds, " seconds"));
  } else if (own->as_int() < pilot.upload_seconds) {
    notes.report().Add(Code::kSuspiciousValue, JoinPath(notes.field(), "termination_grace"),
                       absl::StrCat("the upload is cut off after these ", own->as_int(),
                                    " seconds, where the profile allows ", pilot.upload_seconds),
                       "raise it, or leave it out");
  }
}

void CheckTransfers(const Transfers& transfers, absl::string_view list, const Words& command,
                    absl::string_view key, Report& report) {
  for (int i = 0; i < transfers.size(); ++i) {
    if (pod::HasBackstep(transfers[i].path())) {
      report.Add(Code::kInvalidValue, JoinPath(JoinPath("data", list, i), "path"),
                 "this path leads out of its directory", R"(remove the "..")");
    }
    if (!absl::StartsWith(transfers[i].uri(), "-")) continue;
    report.Add(Code::kInvalidValue, JoinPath(JoinPath("data", list, i), "uri"),
               "the transfer tool would take this URI for an option", "start it with its scheme");
  }
  if (transfers.empty() || !command.empty()) return;
  report.Add({Code::kBehaviorDiffers, v1::IMPACT_RESULT}, JoinPath("data", list),
             "Flyte's own co-pilot moves the values of Flyte tasks, and not plain files",
             absl::StrCat("set image and ", key, " in the profile's co-pilot block"));
}

}  // namespace

bool IsCoPilot(const CoPilot& pilot, const Node& container) {
  absl::string_view role = container.TextAt("name");
  return absl::ConsumePrefix(&role, pilot.name) && (role == kDownloader || role == kUploader);
}

void CheckData(const CoPilot& pilot, const v1::Data& data, Report& report) {
  CheckTransfers(data.inputs(), "inputs", pilot.download_command, "download-command", report);
  CheckTransfers(data.outputs(), "outputs", pilot.upload_command, "upload-command", report);
  for (const auto& [field, folder] :
       {std::pair("data.input_directory", data.input_directory()),
        std::pair("data.output_directory", data.output_directory())}) {
    if (folder.empty() || (folder.size() > 1 && folder.front() == '/')) continue;
    report.Add(Code::kInvalidValue, field, "a volume cannot be mounted there",
               "give an absolute path below /");
  }
  if (pilot.upload_command.empty() && data.outputs_size() > 1) {
    report.Add(Code::kFieldDropped, "data.outputs", "Flyte's own co-pilot takes only the first",
               "set upload-command in the profile's co-pilot block");
  }
}

bool AddCoPilot(const CoPilot& pilot, const v1::Data& data, Node& spec, const Notes& notes) {
  if (!data.inputs().empty()) {
    const std::string folder = FolderOf(data.input_directory(), pilot.input_path);
    MountFolder(pilot, pilot.input_volume, folder, spec);
    AddPilot(PilotContainer(pilot, kDownloader, DownloadWords(pilot, folder, data.inputs()), folder,
                            spec),
             "data.inputs", spec, notes);
  }
  if (data.outputs().empty()) return false;
  const std::string folder = FolderOf(data.output_directory(), pilot.output_path);
  MountFolder(pilot, pilot.output_volume, folder, spec);
  const bool signals = !pilot.upload_command.empty();
  if (signals) MountFolder(pilot, pilot.name + "signals", std::string(kUploadFolder), spec);
  // It comes last, so that a pod that fails to start uploads no empty folder.
  Node uploader =
      PilotContainer(pilot, kUploader, UploadWords(pilot, folder, data.outputs()), folder, spec);
  uploader.Add("restartPolicy", "Always");
  if (signals) uploader.Add("startupProbe", UploaderProbe());
  const bool added = AddPilot(std::move(uploader), "data.outputs", spec, notes);
  AllowTimeToUpload(pilot, spec, notes);
  return added && signals;
}

void AwaitUpload(const CoPilot& pilot, const v1::TaskGroup* group, Node& spec, const Notes& notes) {
  const absl::Span<Node> containers = ChildrenAt(spec, "containers");
  const auto has_command = [](Node& each) { return !ChildrenAt(each, "command").empty(); };
  // A reader finds the runtime behind one wrapper only.
  const bool ends_itself = group != nullptr && (group->containers(0).wrapper().empty() ||
                                                !emulation::RunsUnderRuntime(group->containers(0)));
  if (!ends_itself || !absl::c_all_of(containers, has_command)) {
    return notes.report().Add(
        {Code::kBehaviorDiffers, v1::IMPACT_RESULT}, "data.outputs",
        "nothing in these pods can wait for the upload, so the job would succeed if that fails",
        ends_itself ? "set each container's command to its image's entrypoint"
                    : "store the outputs in the job's own command");
  }
  for (size_t i = 0; i < containers.size(); ++i) {
    v1::Container call;
    call.set_expand_references(true);
    call.set_wrapper(absl::StrCat(shell::MarkedOnce<embedded::kAwaitUploadSh>("await_upload"),
                                  "await_upload ", kUploadFolder, " ", i, " ", containers.size(),
                                  " ", pilot.upload_seconds, " \"$@\"\n"));
    for (const Node& word : ChildrenAt(containers[i], "command")) call.add_command(word.text());
    containers[i].Set("command", Node::StringList(shell::CommandLineOf(call)));
  }
  notes.Added("co-pilot",
              "a wrapper that waits for the upload, with the image's /bin/sh and sleep");
}

}  // namespace jobglot::site_defaults
