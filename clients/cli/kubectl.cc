// Creates a job's objects on Kubernetes, and has them deleted with the job.
#include <memory>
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
#include "translators/core/status_macros.h"
#include "translators/document/emit.h"
#include "translators/document/parse.h"

namespace jobglot::cli {
namespace {

using document::Node;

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
    // The jobs of an array differ only in the label's value.
    std::string selector = known.empty() ? "" : known.front().pod_selector();
    if (known.size() > 1 && !selector.empty()) {
      selector = absl::StrCat(
          selector.substr(0, selector.find('=')), " in (",
          absl::StrJoin(known, ",",
                        [](std::string* out, const v1::JobStatus& each) { *out += each.name(); }),
          ")");
    }
    if (selector.empty() || text.empty()) return text;
    JOBGLOT_ASSIGN_OR_RETURN(const std::string pods,
                             OutputOf(CommandFor(jobs_.front(), {"get", "pods", "--output=json",
                                                                 "--selector=" + selector})));
    return text + pods;
  }

  absl::Status Cancel() override {
    return OnJobs({"delete", "--ignore-not-found", "--wait=false"}).status();
  }

  std::vector<Words> LogCommands(const v1::JobStatus& status) const override {
    std::vector<Words> commands;
    for (const std::string& pod : status.logs())
      commands.push_back(
          CommandFor(jobs_.front(), {"logs", "--follow", "--all-containers", "--ignore-errors",
                                     "--max-log-requests=64", pod}));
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

  // An object beside the job may exist, from an earlier run or by its owner's hand. It is then used
  // if it has the same content.
  absl::Status Create(const v1::Document& document) {
    const bool is_job = document.role() == v1::ROLE_JOB;
    Node stored;
    if (!is_job && !absl::StrContains(document.content(), "generateName:")) {
      JOBGLOT_ASSIGN_OR_RETURN(stored, OnDocument({"get", "--ignore-not-found"}, document));
    }
    if (stored.is_null()) {
      JOBGLOT_ASSIGN_OR_RETURN(stored, OnDocument({"create"}, document));
      (is_job ? jobs_ : others_).push_back(created_.emplace_back(std::move(stored)));
      return absl::OkStatus();
    }
    if (const absl::StatusOr<Node> same = OnDocument(
            {"apply", "--server-side", "--dry-run=server", "--field-manager=jobglot"}, document);
        !same.ok()) {
      return Refusal(
          absl::StrCat(IdOf(stored), " exists with other content; ", same.status().message()),
          "delete it, or give it another name in the job's file");
    }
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
};

}  // namespace

std::unique_ptr<Manager> NewKubectl(const Reporter& reporter) {
  return std::make_unique<Kubectl>(reporter);
}

}  // namespace jobglot::cli
