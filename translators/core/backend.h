// What a cluster manager must provide: a reader and a writer around the neutral Job.
#ifndef JOBGLOT_TRANSLATORS_CORE_BACKEND_H_
#define JOBGLOT_TRANSLATORS_CORE_BACKEND_H_

#include <cstdint>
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
class Parsed;
}  // namespace document

struct BackendTraits {
  std::string name;
  std::string description;
  std::string file_extension;
  // Joins several documents into one file; empty if they cannot be joined.
  std::string document_separator;
  // The program that submits a file of this format, if its line can be read: "sbatch".
  std::string submit_command;
  bool needs_image = false;
  // Replicas are pods, which can mount claims and config maps.
  bool has_pods = false;
  // The format holds any Job as it is, so nothing is adapted, packed or dropped for it.
  bool neutral = false;
  // Jobs run on a Ray cluster, which takes their runtime environment: none need be started for
  // them.
  bool provides_ray = false;
  // The writer keeps other managers' native_configs of the job, its groups and its containers, for
  // when the file goes to them.
  bool carries_native_configs = false;
  // A job has one kind of replica, so it is written without the groups that only serve its first.
  bool holds_one_group = false;
  // The manager can give a job whole nodes, and the nodes' own files are what jobs expect to see.
  bool allocates_nodes = false;
  // The manager reserves only amounts, so a request for a whole node needs the node's size.
  bool reserves_amounts = false;
  // Further keys of native_configs that the writer applies, besides its own name.
  std::vector<std::string> borrowed_native_configs;
  // The section of a profile that it uses, if it has none of its own.
  std::string borrowed_section;
  // The keys of its native_configs that only hold settings, which are then reported one by one.
  std::vector<std::string> native_sections;
  // The fields that the writer never writes. The engine reports each one that a job sets.
  FieldRules unsupported;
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
  // For packing: the job before it was given the amounts of whole nodes. Null if it was given none.
  const v1::Job* as_asked = nullptr;
};

// What a backend has read from one file that describes a cluster. Where two disagree, both get a
// CONFLICT.
struct ClusterPart {
  std::string file;
  std::shared_ptr<const Settings> content;
  // For findings about this file.
  Report* report;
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

// What it does to a job that one of its native settings is not applied.
struct NativeLoss {
  v1::Impact impact = v1::IMPACT_UNSPECIFIED;
  // Neighbouring settings with the same topic, such as "mail", share one diagnostic.
  absl::string_view topic;
};

// Backends hold no changing state, and serve many calls at once. Read and Write add every problem
// that they find to the report, and return its status if any is an error.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual const BackendTraits& traits() const = 0;

  virtual Likeness Recognize(const Sample& sample) const = 0;

  // `text` is valid UTF-8 without NUL, and its lines end in LF.
  virtual absl::StatusOr<std::vector<ParsedJob>> Read(absl::string_view text,
                                                      const Context& context,
                                                      Report& report) const = 0;

  // For a line that starts with the traits' `submit_command`. Reports what keeps it from finding
  // the script; Read reports the rest.
  virtual ScriptSource FindScript(absl::Span<const std::string> /*command*/,
                                  Report& /*report*/) const {
    return {};
  }

  // `job` has passed CheckJob. Each document needs content and a name; the engine sets the format
  // and makes the names safe and distinct.
  virtual absl::StatusOr<std::vector<v1::Document>> Write(const v1::Job& job,
                                                          const Context& context,
                                                          Report& report) const = 0;

  // Whether this job can do without the image that the traits ask for.
  virtual bool RunsWithoutImage(const v1::Job& /*job*/) const { return false; }

  // The field of a native setting or companion with which Write might give an invalid document, or
  // empty. The engine then checks the documents with Read.
  virtual std::string UncheckedField(const v1::Job& /*job*/) const { return ""; }

  // Called when a job written for this manager goes to another. Gives its containers whatever of
  // this manager's run-time environment they may need, as variables added to the end of `env` and
  // as a `wrapper`, and reports what cannot travel. It removes the native settings that it has
  // carried over in this way; the engine reports those that are left.
  virtual void PackEnvironment(v1::Job& /*job*/, const BackendTraits& /*target*/,
                               const Context& /*context*/, Report& /*report*/) const {}

  // Whether a job written for this manager would be cut off from it even here, as inside an image,
  // and so must be packed as if it went to another.
  virtual bool HidesOwnEnvironment(const v1::Job& /*job*/, const Context& /*context*/) const {
    return false;
  }

  // Called on a job that another backend has read. If the job holds what PackEnvironment adds,
  // removes that and returns true.
  virtual bool UnpackEnvironment(v1::Job& /*job*/, Report& /*report*/) const { return false; }

  // A hint for one of this manager's native settings that another manager does not apply. `key` is
  // its path below native_configs.NAME. Empty: a general hint will do.
  virtual std::string NativeHint(absl::string_view /*key*/) const { return ""; }

  // For the same setting. `context` is the target's.
  virtual NativeLoss LossOfNative(absl::string_view /*key*/, const Context& /*context*/) const {
    return {};
  }

  // Checks this backend's section of a profile, reporting through the cursor. Null: it has none.
  virtual std::shared_ptr<const Settings> LoadSettings(const document::Cursor& /*section*/,
                                                       const LoadOptions& /*options*/) const {
    return nullptr;
  }

  // Whether a configuration file describes a cluster of this manager: its queues and nodes.
  virtual bool DescribesCluster(const Sample& /*sample*/) const { return false; }

  // Reads one such file by itself.
  virtual std::shared_ptr<const Settings> ReadClusterPart(absl::string_view /*text*/,
                                                          const Limits& /*limits*/,
                                                          Report& /*report*/) const {
    return nullptr;
  }

  // Makes one cluster of the parts, for Context::cluster. Where two disagree, the earlier counts.
  virtual std::shared_ptr<const Settings> JoinCluster(
      absl::Span<const ClusterPart> /*parts*/) const {
    return nullptr;
  }

  // This manager's queues in the context's cluster and profile. An empty namespace means all.
  virtual std::vector<v1::Queue> ListQueues(const Context& /*context*/,
                                            absl::string_view /*name_space*/) const {
    return {};
  }
};

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_CORE_BACKEND_H_
