// A group's volumes, as folders of the node.
#ifndef JOBGLOT_TRANSLATORS_LAUNCH_VOLUMES_H_
#define JOBGLOT_TRANSLATORS_LAUNCH_VOLUMES_H_

#include <set>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "translators/launch/script_builder.h"
#include "translators/launch/shell_text.h"

namespace jobglot::launch {

// A path of the node, as a container sees it.
struct Bind {
  Word source;
  // The source is a part of its volume, and may not exist yet.
  bool is_part = false;
  std::string target;
  // The mount asks for it.
  bool read_only = false;
  // The volume allows nothing else.
  bool volume_read_only = false;
  bool has_comma = false;
};

// The statement that makes a folder where nothing exists.
std::string MakeIfMissing(const Word& folder);

class Volumes {
 public:
  Volumes(Draft& draft, int group);

  // The container's mounts, outer ones first. Reports those that cannot be made.
  std::vector<Bind> BindsOf(const Subject& subject);

  // These count the volumes that BindsOf has met.
  bool any() const { return any_; }
  bool needs_cleanup() const { return needs_cleanup_; }

  // Adds statements that give each of those a variable, and make and fill its folder.
  void Write(Lines& out);
  // Adds statements that make the host paths which Write does not: files, and those that a program
  // on the node sees as they are.
  void WriteHostPaths(Lines& out) const;

 private:
  // Empty if the path is not known until the job runs.
  absl::string_view PathOf(const v1::Volume& volume) const;
  bool CanBind(const Subject& subject, const v1::Mount& mount, const v1::Volume& volume,
               const std::string& field);
  void WriteVolume(const v1::Volume& volume, const std::string& variable, const std::string& field,
                   Lines& out);
  void WriteFiles(const v1::Volume& volume, const std::string& variable, const std::string& field,
                  Lines& out);
  void PutFile(const v1::ConfigMap& map, const std::string& key, const Word& path, int mode,
               const Note& note, absl::string_view field, Lines& out);

  Draft& draft_;
  int group_index_;
  const v1::TaskGroup& group_;
  absl::flat_hash_map<absl::string_view, int> indices_;
  // By volume; empty until a container mounts it.
  std::vector<std::string> variables_;
  std::set<absl::string_view> unmounted_folders_;
  NamePool names_;
  bool any_ = false;
  bool needs_cleanup_ = false;
};

}  // namespace jobglot::launch

#endif  // JOBGLOT_TRANSLATORS_LAUNCH_VOLUMES_H_
