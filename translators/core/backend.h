// What Jobglot needs of a cluster manager. A backend always has a Format, and may have an
// Emulation, SiteSettings, Queues and Statuses. Each of these is a table of functions, of which all
// but `read` and `write` may be null. They hold no changing state, and serve many calls at once.
#ifndef JOBGLOT_TRANSLATORS_CORE_BACKEND_H_
#define JOBGLOT_TRANSLATORS_CORE_BACKEND_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "jobglot/v1/job.pb.h"
#include "jobglot/v1/translation_service.pb.h"
#include "translators/core/field_rules.h"
#include "translators/core/limits.h"
#include "translators/core/profile.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"

namespace jobglot {

namespace document {
class Cursor;
class Node;
class Parsed;
}  // namespace document

// The format that holds any Job as it is, so that nothing is adapted or dropped for it.
inline constexpr absl::string_view kNeutralFormat = "jobglot";

// What one replica of a job is on a manager.
enum class ReplicaKind : uint8_t {
  kUnknown,
  // A pod, which can mount claims and config maps.
  kPod,
  // A share of a node, or all of one. Jobs expect to see the node's own files.
  kNode,
  // A process that a driver starts on some node. The driver also brings the runtime there.
  kProcess,
  // A container that starts by itself, and knows of no other.
  kContainer,
};

// What a writer does with one manager's entries of native_configs.
enum class NativeUse : uint8_t {
  kDropped,
  // They are written, for when the file goes on to that manager, but have no effect.
  kKept,
  kApplied,
};

// How a script that a batch manager runs once, on the job's first node, finds the rest of its job.
struct NodeShell {
  // POSIX shell, for use between double quotes. The ID is a number that an array's elements share.
  absl::string_view job_id;
  absl::string_view array_index;
  absl::string_view restart_count;
  absl::string_view submit_folder;
  // Commands that print the job's hosts, one on each line: once each, and once for each task.
  absl::string_view hosts;
  absl::string_view task_hosts;
  // Whether `task_hosts` is also right if a task has several CPUs. Otherwise it counts CPUs.
  bool counts_tasks = false;
  // Lines of bash that run their further arguments on the host "$1", with the caller's environment,
  // folder and input.
  absl::string_view remote_shell;
  // A command that has the manager run the job again. Empty: a job cannot ask for that.
  absl::string_view requeue;
};

// What the engine and other managers' emulations may know about a target.
struct BackendTraits {
  bool is_neutral() const { return name == kNeutralFormat; }
  bool has_pods() const { return replica == ReplicaKind::kPod; }
  bool allocates_nodes() const { return replica == ReplicaKind::kNode; }
  // Whether a generated script does on a node what a kubelet would do for a pod.
  bool runs_on_nodes() const { return allocates_nodes() || replica == ReplicaKind::kProcess; }

  NativeUse UseOfNatives(absl::string_view manager) const {
    if (manager == name) return NativeUse::kApplied;
    return use_of_foreign_natives ? use_of_foreign_natives(manager) : NativeUse::kDropped;
  }
  // Whether the target is that manager or runs on it, and so applies its native settings.
  bool Includes(absl::string_view manager) const {
    return UseOfNatives(manager) == NativeUse::kApplied;
  }

  std::string name;
  std::string description;
  std::string file_extension;
  // Joins several documents into one file; empty if they cannot be joined.
  std::string document_separator;
  bool needs_image = false;
  ReplicaKind replica = ReplicaKind::kUnknown;
  // Null unless the manager runs a job's script once, for all its nodes.
  const NodeShell* node_shell = nullptr;
  // The manager sets OMP_NUM_THREADS for every job.
  bool sets_thread_count = false;
  // Null: those of all other managers are dropped.
  std::function<NativeUse(absl::string_view manager)> use_of_foreign_natives;
  // The fields that the writer never writes. The engine reports each one that a job sets.
  FieldRules unsupported;
  // The forms of output that a target "NAME:VARIANT" can ask for.
  absl::Span<const absl::string_view> variants;
};

// What format detection shows a backend.
struct Sample {
  struct Object {
    std::string api_version;
    std::string kind;
    std::vector<std::string> keys;
  };

  absl::string_view text;
  // The top-level mappings, if the text is YAML or JSON; for a list of items, the items.
  std::vector<Object> objects;
};

enum class Likeness : uint8_t { kNone, kPossible, kLikely, kCertain };

struct Context {
  // For reading, the site that the file came from; for writing, the one that it goes to. May be
  // null.
  const Profile* profile = nullptr;
  Limits limits;
  // What is known of the profile's cluster or, without a profile, of the default one. May be null.
  const SettingsMap* cluster = nullptr;
  // For reading: the text as it was parsed to detect its format. May be null.
  document::Parsed* parsed = nullptr;
  // For reading: the submit command's line, word by word. Empty if the request gives none.
  absl::Span<const std::string> submit_command;
  // For writing: the request's image, for containers that name none.
  absl::string_view image;
  // For writing: the target's section of the profile. May be null.
  const Settings* section = nullptr;
  // For writing: the job before it was given the amounts of whole nodes. Null if it was given none.
  const v1::Job* as_asked = nullptr;
  // For writing: the one of the target's variants that the request asks for, or empty.
  absl::string_view variant;
};

// Where a submit command's line takes its script from. If neither is set: from standard input.
struct ScriptSource {
  // The file that the line names.
  std::optional<std::string> file;
  // The script itself, if the line holds it.
  std::optional<std::string> text;
};

struct ParsedJob {
  v1::Job job;
  SourceMap origins;
};

// A manager's files. `read` and `write` add every problem that they find to the report, and return
// its status if any is an error.
struct Format {
  std::function<Likeness(const Sample&)> recognize;

  // `text` is valid UTF-8 without NUL, and its lines end in LF.
  std::function<absl::StatusOr<std::vector<ParsedJob>>(absl::string_view text, const Context&,
                                                       Report&)>
      read;

  // The job has passed CheckJob, and may be changed. Each document needs content and a name; the
  // engine sets the format, makes the names safe and distinct, and counts them against the call's
  // budget. A writer that can make far more than the job holds must spend as it goes: see
  // Report::SpendOnCopy.
  std::function<absl::StatusOr<std::vector<v1::Document>>(v1::Job&, const Context&, Report&)> write;

  // Removes from a job what the format cannot hold, before any emulation is added to it.
  std::function<void(v1::Job&, Report&)> prepare;

  // The program that submits such a file, if `read` takes its command line: "sbatch".
  std::string submit_command;
  // For that line. Reports what keeps it from finding the script; `read` reports the rest.
  std::function<ScriptSource(absl::Span<const std::string> command, Report&)> find_script;

  // Whether this job can do without the image that the traits ask for.
  std::function<bool(const v1::Job&)> runs_without_image;

  // The field of a native setting or companion with which `write` might give an invalid document,
  // or empty. The engine then checks the documents with `read`.
  std::function<std::string(const v1::Job&)> unchecked_field;

  // What the document creates, if a cluster holds only one of that name: `the Job "train"`.
  // Otherwise empty.
  std::function<std::string(const v1::Document&)> object_of;

  // Whether the list is one that `write` gives as JOBGLOT_HOSTS to a job of this name or, if the
  // name is empty, to any job.
  std::function<bool(absl::string_view hosts, absl::string_view job_name)> is_host_list;

  // Whether this manager's native settings state the job's "namespace", "queue" or "command".
  std::function<bool(const v1::Job&, absl::string_view field)> states_natively;

  // Called before the overrides replace the job's own values. Updates what refers to the old ones
  // in this manager's terms. `source` has read the job, and may be null.
  std::function<void(const v1::Overrides&, const BackendTraits* source, v1::Job&, Report&)>
      follow_overrides;
  // Readies a job for the variant that the context or its profile asks for, before it is packed.
  std::function<void(v1::Job&, const BackendTraits& target, const Context&, Report&)>
      choose_variant;
};

// What it does to a job that one of its native settings is not applied.
struct NativeLoss {
  v1::Impact impact = v1::IMPACT_UNSPECIFIED;
  // Empty: a general hint will do.
  absl::string_view hint;
  // Neighbouring settings with the same topic, such as "mail", share one diagnostic.
  absl::string_view topic;
};

// A manager's run-time environment and native settings, for jobs that go to another manager.
struct Emulation {
  // For a job that is written for this manager. Gives its containers whatever of the manager's
  // variables and commands they may need, at the end of `env` and as a `wrapper`, and reports what
  // cannot travel. It removes the native settings that it has carried over in this way.
  std::function<void(v1::Job&, const BackendTraits& target, const Context&, Report&)> pack;

  // For a job that any backend has read. If it holds what `pack` adds, removes that and returns
  // true.
  std::function<bool(v1::Job&, Report&)> unpack;

  // Whether a job would be cut off from the manager even when it runs there, as inside an image,
  // and so must be packed all the same.
  std::function<bool(const v1::Job&, const Context&)> is_needed_at_home;

  // For a job that is not written for this manager, but may have native settings for it. Moves
  // those that the job's own fields can hold.
  std::function<void(v1::Job&, const BackendTraits& target, Report&)> carry_natives;

  // For each native setting that is left. `key` is its path below native_configs.NAME, or a
  // companion's kind. The context is the target's.
  std::function<NativeLoss(absl::string_view key, const Context&)> loss_of_native;

  // The native keys that only hold further settings, which are then reported one by one.
  std::vector<std::string> native_sections;
};

// A manager's section of a profile.
struct SiteSettings {
  // The section that the writer uses. Empty: the one that has the backend's name.
  std::string section;
  // Checks the backend's own section, and reports through the cursor.
  std::function<std::shared_ptr<const Settings>(const document::Cursor&, const LoadOptions&)> load;
  // Fills a first profile from what the manager's commands print about a cluster. False if the text
  // is not of that kind.
  std::function<bool(absl::string_view text, const Limits&, document::Node& profile, Report&)>
      draft;
};

// What a backend has read from one file that describes a cluster. Where two disagree, both get a
// CONFLICT.
struct ClusterPart {
  std::string file;
  std::shared_ptr<const Settings> content;
  // For findings about this file.
  Report* report;
};

// The queues and nodes of a manager's clusters, as configuration files describe them.
struct Queues {
  // Whether a configuration file is such a description. If this is set, so are the next two.
  std::function<bool(const Sample&)> recognize;
  // Reads one such file by itself.
  std::function<std::shared_ptr<const Settings>(absl::string_view text, const Limits&, Report&)>
      read_part;
  // Makes one cluster of the parts, for Context::cluster. Where two disagree, the earlier counts.
  std::function<std::shared_ptr<const Settings>(absl::Span<const ClusterPart>)> join;
  // The queues in the context's cluster and profile. An empty namespace means all.
  std::function<std::vector<v1::Queue>(const Context&, absl::string_view name_space)> list;
};

// What a manager says of the jobs that it has been given.
struct Statuses {
  // Whether the text is such an answer. Null: it must be named, since another backend's looks the
  // same.
  std::function<bool(const Sample&)> recognize;
  std::function<std::vector<v1::JobStatus>(absl::string_view text, const Context&, Report&)> read;
  // Set if the manager forgets an array's elements and its size. It says which, and how to get
  // them.
  absl::string_view forgotten_elements;
};

struct Backend {
  const std::string& name() const { return traits.name; }
  const std::string& section_name() const {
    return site_settings.section.empty() ? name() : site_settings.section;
  }

  BackendTraits traits;
  Format format;
  Emulation emulation;
  SiteSettings site_settings;
  Queues queues;
  Statuses statuses;
};

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_CORE_BACKEND_H_
