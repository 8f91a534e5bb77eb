// Creates a job's objects on Kubernetes, and has them deleted with the job.
#include <array>
#include <cstdint>
#include <map>
#include <memory>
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
#include "absl/strings/str_join.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "clients/cli/manager.h"
#include "translators/core/printable.h"
#include "translators/core/status_macros.h"
#include "translators/document/edit.h"
#include "translators/document/emit.h"
#include "translators/document/parse.h"

namespace jobglot::cli {
namespace {

using document::Node;

constexpr absl::string_view kRenameHint = "delete it, or give it another name in the job's file";

// "job.batch/train", as a status has it.
std::string IdOf(const Node& object) {
  const absl::string_view version = object.TextAt("apiVersion");
  const size_t slash = version.find('/');
  return absl::StrCat(
      absl::AsciiStrToLower(object.TextAt("kind")),
      slash == absl::string_view::npos ? "" : absl::StrCat(".", version.substr(0, slash)), "/",
      Below(object, {"metadata"}).TextAt("name"));
}

// Runs kubectl on one document, and gives the object that it prints, if any.
absl::StatusOr<Node> OnDocument(Words command, const v1::Document& document) {
  command.insert(command.begin(), "kubectl");
  command.insert(command.end(), {"--filename=-", "--output=json"});
  JOBGLOT_ASSIGN_OR_RETURN(const std::string printed, OutputOf(command, document.content()));
  const Node said = document::ParseWritten(printed);
  const Node& items = Below(said, {"items"});
  return items.empty() ? said : items.children().front();
}

Words CommandFor(const Node& object, Words words) {
  words.insert(
      words.begin(),
      {"kubectl", absl::StrCat("--namespace=", Below(object, {"metadata"}).TextAt("namespace"))});
  return words;
}

// Whether applying `wanted` would leave the object as it is, with no data beside the wanted keys.
bool HasSameContent(Node stored, Node applied, const Node& wanted) {
  for (const absl::string_view key : {"metadata", "status"}) {
    stored.Erase(key);
    applied.Erase(key);
  }
  const auto is_wanted = [&](const Node& entry) {
    return absl::c_any_of(std::array{"data", "binaryData", "stringData"}, [&](const char* part) {
      return Below(wanted, {part}).Find(entry.key()) != nullptr;
    });
  };
  return stored == applied && absl::c_all_of(Below(stored, {"data"}).children(), is_wanted) &&
         absl::c_all_of(Below(stored, {"binaryData"}).children(), is_wanted);
}

class Kubectl final : public Manager {
 public:
  explicit Kubectl(const Reporter& reporter) : reporter_(reporter) {}

  absl::StatusOr<Words> Submit(const Documents& documents) override {
    absl::Status status;
    for (int i = 0; status.ok() && i < documents.size(); ++i) status = Create(documents[i]);
    for (size_t i = 0; status.ok() && i < others_.size(); ++i) status = Adopt(others_[i]);
    if (status.ok()) return Ids();
    // Half a job is of no use.
    for (const Node& object : created_)
      OutputOf(CommandFor(object, {"delete", "--wait=false", IdOf(object)})).IgnoreError();
    return status;
  }

  absl::StatusOr<std::string> Describe(absl::Span<const v1::JobStatus> known,
                                       bool /*in_full*/) override {
    JOBGLOT_ASSIGN_OR_RETURN(std::string text,
                             OnJobs({"get", "--ignore-not-found", "--output=json"}));
    if (text.empty()) return absl::CancelledError("it has been deleted");
    if (!has_told_why_ && containers_.empty() && !known.empty() &&
        known.front().phase() == v1::PHASE_PENDING)
      TellWhyPodsAreMissing();
    // The jobs of an array differ only in the label's value.
    std::string selector = known.empty() ? "" : known.front().pod_selector();
    if (known.size() > 1 && !selector.empty()) {
      selector = absl::StrCat(
          selector.substr(0, selector.find('=')), " in (",
          absl::StrJoin(known, ",",
                        [](std::string* out, const v1::JobStatus& each) { *out += each.name(); }),
          ")");
    }
    if (selector.empty()) {
      NotePods(text);
      return text;
    }
    JOBGLOT_ASSIGN_OR_RETURN(const std::string pods,
                             OutputOf(CommandFor(jobs_.front(), {"get", "pods", "--output=json",
                                                                 "--selector=" + selector})));
    NotePods(pods);
    return text + pods;
  }

  absl::Status Cancel() override {
    return OnJobs({"delete", "--ignore-not-found", "--wait=false"}).status();
  }

  // A container that is restarted in place has a log for each attempt, of which two are kept.
  std::map<std::string, Words> LogCommands(const v1::JobStatus& status) const override {
    std::map<std::string, Words> commands;
    for (const std::string& pod : status.logs()) {
      const auto containers = containers_.find(pod);
      if (containers == containers_.end()) continue;
      for (const Node& container : containers->second) {
        const std::string name(container.TextAt("name"));
        const int64_t attempt = IntegerAt(container, {"restartCount"});
        const auto add = [&](int64_t number, const char* option) {
          commands[absl::StrCat(pod, " ", name, " ", number)] =
              CommandFor(jobs_.front(), {"logs", option, "--container=" + name, pod});
        };
        const bool waits = !Below(container, {"state", "waiting"}).is_null();
        const bool has_earlier = !Below(container, {"lastState", "terminated"}).is_null();
        if (!waits) add(attempt, "--follow");
        if (has_earlier) add(waits ? attempt : attempt - 1, "--previous");
      }
    }
    return commands;
  }

 private:
  Words Ids() const {
    Words ids;
    for (const Node& job : jobs_) ids.push_back(IdOf(job));
    return ids;
  }

  absl::StatusOr<std::string> OnJobs(Words words) const {
    absl::c_copy(Ids(), std::back_inserter(words));
    return OutputOf(CommandFor(jobs_.front(), std::move(words)));
  }

  void NotePods(const std::string& printed) {
    const Limits limits = {.nodes = std::ssize(printed)};
    Report ignored;
    for (const Node& said :
         document::Parse(printed, limits, ignored).value_or(std::vector<Node>())) {
      if (said.TextAt("kind") == "Pod") NotePod(said);
      for (const Node& item : Below(said, {"items"}).children()) {
        if (item.TextAt("kind") == "Pod") NotePod(item);
      }
    }
  }

  void NotePod(const Node& pod) {
    std::vector<Node>& containers =
        containers_[std::string(Below(pod, {"metadata"}).TextAt("name"))];
    containers = Below(pod, {"status", "initContainerStatuses"}).children();
    absl::c_copy(Below(pod, {"status", "containerStatuses"}).children(),
                 std::back_inserter(containers));
  }

  // A job that is deleted as soon as it ends would take its outcome and its logs along.
  v1::Document Lingering(v1::Document job) const {
    constexpr int64_t kLeastSeconds = 60;
    constexpr absl::string_view kKey = "ttlSecondsAfterFinished";
    Node object = document::ParseWritten(job.content());
    for (Node* seconds :
         {NodeAt(object, {"spec", kKey}), NodeAt(object, {"spec", "runPolicy", kKey})}) {
      if (seconds == nullptr || seconds->as_int() >= kLeastSeconds) continue;
      ReplaceValue(*seconds, Node::Int(kLeastSeconds));
      job.set_content(document::ToYaml(object));
      reporter_.Say(v1::SEVERITY_INFO,
                    absl::StrCat("the job stays for ", kLeastSeconds,
                                 " s after its end, so that its outcome can be read"));
    }
    return job;
  }

  // Only an event tells why a job gets no pods.
  void TellWhyPodsAreMissing() {
    const std::string selector =
        absl::StrCat("--field-selector=reason=FailedCreate,involvedObject.uid=",
                     Below(jobs_.front(), {"metadata"}).TextAt("uid"));
    const std::string said =
        OutputOf(CommandFor(jobs_.front(),
                            {"get", "events", selector, "--output=jsonpath={.items[0].message}"}))
            .value_or("");
    has_told_why_ = !said.empty();
    if (has_told_why_)
      reporter_.Say(v1::SEVERITY_WARNING, absl::StrCat(IdOf(jobs_.front()), ": ", Printable(said)));
  }

  // An object beside the job may exist, from an earlier run or by its owner's hand. It is then used
  // if it has the same content.
  absl::Status Create(const v1::Document& document) {
    const bool is_job = document.role() == v1::ROLE_JOB;
    Node stored;
    if (!is_job && !absl::StrContains(document.content(), "generateName:")) {
      JOBGLOT_ASSIGN_OR_RETURN(stored, OnDocument({"get", "--ignore-not-found"}, document));
    }
    if (stored.is_null()) {
      JOBGLOT_ASSIGN_OR_RETURN(stored,
                               OnDocument({"create"}, is_job ? Lingering(document) : document));
      (is_job ? jobs_ : others_).push_back(created_.emplace_back(std::move(stored)));
      return absl::OkStatus();
    }
    absl::StatusOr<Node> applied =
        OnDocument({"apply", "--server-side", "--force-conflicts", "--dry-run=server"}, document);
    if (!applied.ok()) {
      return Refusal(
          absl::StrCat(IdOf(stored), " exists with other content, or cannot be compared; ",
                       applied.status().message()),
          kRenameHint);
    }
    if (!HasSameContent(stored, *std::move(applied), document::ParseWritten(document.content())))
      return Refusal(absl::StrCat(IdOf(stored), " exists with other content"), kRenameHint);
    if (!Below(stored, {"metadata", "ownerReferences"}).empty())
      others_.push_back(std::move(stored));
    return absl::OkStatus();
  }

  // Kubernetes deletes an object once all its owners are gone.
  absl::Status Adopt(const Node& object) const {
    const bool is_beside_job =
        Below(object, {"metadata", "namespace"}) == Below(jobs_.front(), {"metadata", "namespace"});
    if (!is_beside_job || object.TextAt("kind") == "PersistentVolumeClaim") {
      reporter_.Say(
          v1::SEVERITY_INFO,
          absl::StrCat(IdOf(object), " stays when the job is deleted, since it ",
                       is_beside_job ? "may hold results" : "is outside the job's namespace"));
      return absl::OkStatus();
    }
    Node patch;
    Node& owners =
        patch.At("metadata").Add("ownerReferences", Below(object, {"metadata", "ownerReferences"}));
    for (const Node& job : jobs_) {
      Node& owner = owners.Append(Node());
      for (const char* key : {"apiVersion", "kind"}) owner.Add(key, job.TextAt(key));
      for (const char* key : {"name", "uid"}) owner.Add(key, Below(job, {"metadata"}).TextAt(key));
    }
    return OutputOf(CommandFor(object,
                               {"patch", IdOf(object), "--type=merge", "--patch-file=/dev/stdin"}),
                    document::ToCompactJson(patch))
        .status();
  }

  const Reporter& reporter_;
  std::vector<Node> jobs_;
  // The objects that are to go with the jobs.
  std::vector<Node> others_;
  std::vector<Node> created_;
  // The statuses of each pod's containers, as last seen.
  std::map<std::string, std::vector<Node>> containers_;
  bool has_told_why_ = false;
};

}  // namespace

std::unique_ptr<Manager> NewKubectl(const Reporter& reporter) {
  return std::make_unique<Kubectl>(reporter);
}

}  // namespace jobglot::cli
