#include "translators/kube/pod/server_fields.h"

#include <array>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "translators/document/edit.h"

namespace jobglot::pod {
namespace {

using document::Node;

struct ServerField {
  // Empty: every kind.
  absl::string_view kind;
  // Keys with a space between them; "*" is each item of a list.
  absl::string_view path;
  // Empty: whatever it holds.
  absl::string_view only_value = "";
};

constexpr absl::string_view kLastApplied =
    "metadata annotations kubectl.kubernetes.io/last-applied-configuration";

// What a stored object has and a new one must not. Each is named in the note.
constexpr auto kOwnedFields = std::to_array<ServerField>({
    {"", "metadata uid"},
    {"", "metadata resourceVersion"},
    {"", "metadata generation"},
    {"", "metadata creationTimestamp"},
    {"", "metadata deletionTimestamp"},
    {"", "metadata deletionGracePeriodSeconds"},
    {"", "metadata selfLink"},
    {"", "metadata managedFields"},
    {"", "metadata ownerReferences"},
    {"", kLastApplied},
    {"", "metadata finalizers *", "batch.kubernetes.io/job-tracking"},
    {"", "metadata finalizers *", "kubernetes.io/pvc-protection"},
    {"Deployment", "metadata annotations deployment.kubernetes.io/revision"},
    {"Job", "metadata annotations batch.kubernetes.io/job-tracking"},
    {"Job", "metadata annotations batch.kubernetes.io/cronjob-scheduled-timestamp"},
    {"Pod", "metadata generateName"},
    // With this label, the pod's ReplicaSet would adopt the copy and then delete a pod.
    {"Pod", "metadata labels pod-template-hash"},
    {"Pod", "metadata labels controller-revision-hash"},
    {"Pod", "spec nodeName"},
    {"Pod", "spec priority"},
    {"Pod", "spec preemptionPolicy"},
    {"Pod", "spec overhead"},
    {"Pod", "spec ephemeralContainers"},
    {"Service", "spec healthCheckNodePort"},
    {"Service", "spec clusterIPs"},
    {"PersistentVolumeClaim", "metadata annotations pv.kubernetes.io/bind-completed"},
    {"PersistentVolumeClaim", "metadata annotations pv.kubernetes.io/bound-by-controller"},
    {"PersistentVolumeClaim", "metadata annotations volume.kubernetes.io/selected-node"},
});

// Defaults that the server fills in again. They would only be reported as settings that other
// managers lack. The paths of "PodSpec" start there.
constexpr auto kFilledDefaults = std::to_array<ServerField>({
    {"PodSpec", "dnsPolicy", "ClusterFirst"},
    {"PodSpec", "schedulerName", "default-scheduler"},
    {"PodSpec", "securityContext", "{}"},
    {"PodSpec", "terminationGracePeriodSeconds", "30"},
    {"PodSpec", "enableServiceLinks", "true"},
    {"PodSpec", "serviceAccount"},
    {"PodSpec", "serviceAccountName", "default"},
    {"PodSpec", "containers * terminationMessagePath", "/dev/termination-log"},
    {"PodSpec", "containers * terminationMessagePolicy", "File"},
    {"PodSpec", "initContainers * terminationMessagePath", "/dev/termination-log"},
    {"PodSpec", "initContainers * terminationMessagePolicy", "File"},
    {"Job", "spec manualSelector", "false"},
    {"Job", "spec suspend", "false"},
    {"CronJob", "spec suspend", "false"},
    {"CronJob", "spec successfulJobsHistoryLimit", "3"},
    {"CronJob", "spec failedJobsHistoryLimit", "1"},
    {"Deployment", "spec progressDeadlineSeconds", "600"},
    {"Deployment", "spec revisionHistoryLimit", "10"},
    {"Deployment", "spec strategy type", "RollingUpdate"},
    {"Deployment", "spec strategy rollingUpdate maxSurge", "25%"},
    {"Deployment", "spec strategy rollingUpdate maxUnavailable", "25%"},
    {"Service", "spec type", "ClusterIP"},
    {"Service", "spec sessionAffinity", "None"},
    {"Service", "spec internalTrafficPolicy", "Cluster"},
    {"Service", "spec ipFamilies *", "IPv4"},
    {"Service", "spec ipFamilyPolicy", "SingleStack"},
});

constexpr std::array<absl::string_view, 4> kControllerLabels = {kJobUidLabel, "controller-uid",
                                                                kJobNameLabel, "job-name"};

bool Holds(const Node& node, absl::string_view value) {
  if (value.empty()) return true;
  return node.is_scalar() ? node.CanonicalText() == value : node.empty() && value == "{}";
}

// Returns whether anything was removed. What that leaves empty goes too.
bool RemoveAt(Node& node, absl::string_view path, absl::string_view only_value = "") {
  const size_t space = path.find(' ');
  const absl::string_view key = path.substr(0, space);
  bool removed = false;
  for (Node& child : node.children()) {
    if (key == "*" ? !node.is_list() : child.key() != key) continue;
    const bool last = space == absl::string_view::npos;
    if (!(last ? Holds(child, only_value) : RemoveAt(child, path.substr(space + 1), only_value))) {
      continue;
    }
    removed = true;
    if (last || child.empty()) child.set_taken();
  }
  if (removed) std::erase_if(node.children(), [](const Node& child) { return child.taken(); });
  return removed;
}

// Null if there is nothing at the path.
Node* NodeAtPath(Node& root, absl::string_view path) {
  Node* node = &root;
  for (const absl::string_view key : absl::StrSplit(path, ' ')) {
    node = node->Find(key);
    if (node == nullptr) break;
  }
  return node;
}

bool HasValueAt(Node& root, absl::string_view path) {
  const Node* node = NodeAtPath(root, path);
  return node != nullptr && !node->is_null();
}

template <typename Predicate>
bool EraseItems(Node& parent, absl::string_view key, Predicate predicate) {
  Node* list = parent.Find(key);
  return list != nullptr && std::erase_if(list->children(), predicate) > 0;
}

class ServerFieldRemover {
 public:
  explicit ServerFieldRemover(Node& object) : object_(object), kind_(object.TextAt("kind")) {}

  std::vector<std::string> Run() {
    // `kubectl create --dry-run=client` prints an empty status, which is not worth a note.
    if (!RemoveAt(object_, "status", "{}")) Remove("status");
    if (kind_ == "Job" && !HasValue("spec manualSelector", "true")) RemoveGeneratedSelector();
    if (HasValueAt(object_, "metadata uid") || HasValueAt(object_, "metadata resourceVersion")) {
      CleanStoredObject();
    }
    return std::move(removed_);
  }

 private:
  bool HasValue(absl::string_view path, absl::string_view value) {
    const Node* node = NodeAtPath(object_, path);
    return node != nullptr && Holds(*node, value);
  }

  void Remove(absl::string_view path, absl::string_view only_value = "") {
    if (!RemoveAt(object_, path, only_value)) return;
    const absl::string_view key = path.substr(path.rfind(' ') + 1);
    Note(key == "*" ? only_value : key);
  }

  void Note(absl::string_view what) {
    if (!absl::c_linear_search(removed_, what)) removed_.emplace_back(what);
  }

  void RemoveControllerLabels(absl::string_view labels) {
    Node* found = NodeAtPath(object_, labels);
    if (found == nullptr ||
        (!HasValueAt(*found, kJobUidLabel) && !HasValueAt(*found, "controller-uid"))) {
      return;
    }
    for (const absl::string_view label : kControllerLabels) {
      RemoveAt(object_, absl::StrCat(labels, " ", label));
    }
    Note("the Job controller's labels");
  }

  void RemoveGeneratedSelector() {
    RemoveControllerLabels("spec selector matchLabels");
    RemoveControllerLabels("spec template metadata labels");
    RemoveControllerLabels("metadata labels");
  }

  void CleanStoredObject() {
    // A claim that the controller bound must find a volume again.
    if (HasValueAt(object_, "metadata annotations pv.kubernetes.io/bound-by-controller")) {
      Remove("spec volumeName");
    }
    // A node port that nobody asked for was picked by the server, and is in use.
    const Node* applied = NodeAtPath(object_, kLastApplied);
    if (kind_ == "Service" &&
        (applied == nullptr || !absl::StrContains(applied->text(), "\"nodePort\""))) {
      Remove("spec ports * nodePort");
    }
    for (const ServerField& field : kOwnedFields) {
      if (field.kind.empty() || field.kind == kind_) Remove(field.path, field.only_value);
    }
    RemoveDefaults(&object_, kind_);
    if (kind_ == "Service") CleanService();
    if (kind_ == "Job") CleanJob();
    if (kind_ == "Pod") CleanPod();
    RemoveDefaults(NodeAtPath(object_, "spec template spec"), "PodSpec");
    RemoveDefaults(NodeAtPath(object_, "spec jobTemplate spec template spec"), "PodSpec");
  }

  static void RemoveDefaults(Node* node, absl::string_view kind) {
    if (node == nullptr) return;
    for (const ServerField& field : kFilledDefaults) {
      if (field.kind == kind) RemoveAt(*node, field.path, field.only_value);
    }
  }

  void CleanService() {
    if (!HasValue("spec clusterIP", "None")) Remove("spec clusterIP");
    Node* ports = NodeAtPath(object_, "spec ports");
    if (ports == nullptr) return;
    for (Node& port : ports->children()) {
      RemoveAt(port, "protocol", "TCP");
      RemoveAt(port, "targetPort", std::string(port.TextAt("port")));
    }
  }

  void CleanJob() {
    RemoveAt(object_, "spec podReplacementPolicy",
             HasValueAt(object_, "spec podFailurePolicy") ? "Failed" : "TerminatingOrFailed");
  }

  void CleanPod() {
    RemoveControllerLabels("metadata labels");
    Node* spec = object_.Find("spec");
    if (spec == nullptr) return;
    RemoveDefaults(spec, "PodSpec");
    const auto is_token = [](const Node& item) {
      return absl::StartsWith(item.TextAt("name"), "kube-api-access-");
    };
    if (EraseItems(*spec, "volumes", is_token)) Note("the service account's token volume");
    for (const absl::string_view list : {"containers", "initContainers"}) {
      for (Node& container : ChildrenAt(*spec, list))
        EraseItems(container, "volumeMounts", is_token);
    }
    EraseItems(*spec, "tolerations", [](const Node& item) {
      return item.TextAt("tolerationSeconds") == "300" &&
             (item.TextAt("key") == "node.kubernetes.io/not-ready" ||
              item.TextAt("key") == "node.kubernetes.io/unreachable");
    });
  }

  Node& object_;
  std::string kind_;
  std::vector<std::string> removed_;
};

}  // namespace

void RemoveServerFields(Node& object, const std::string& path, Report& report) {
  const std::vector<std::string> removed = ServerFieldRemover(object).Run();
  if (removed.empty()) return;
  const Node* metadata = object.Find("metadata");
  report.AddAt(Code::kServerFieldRemoved,
               {JoinPath(path, "metadata"), (metadata == nullptr ? object : *metadata).line()},
               absl::StrCat("what the server added is removed, so that the object can be applied "
                            "again: ",
                            absl::StrJoin(removed, ", ")));
}

}  // namespace jobglot::pod
