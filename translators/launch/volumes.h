// A group's volumes, as folders of the node.
#ifndef JOBGLOT_TRANSLATORS_LAUNCH_VOLUMES_H_
#define JOBGLOT_TRANSLATORS_LAUNCH_VOLUMES_H_

#include <set>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "translators/launch/script_builder.h"

namespace jobglot::launch {

// The statement that makes a folder where nothing exists.
std::string MakeIfMissing(const Word& folder);

class VolumeWriter {
 public:
  VolumeWriter(ScriptBuilder& builder, int group);

  // The container's mounts, outer ones first. Reports those that cannot be made.
  std::vector<BindMount> BindsOf(const ContainerContext& context);

  // Whether BindsOf has met a volume that needs a temporary folder.
  bool needs_cleanup() const { return needs_cleanup_; }

  // For each volume that BindsOf has met, adds statements that make and fill its folder, and put
  // the path in a shell variable.
  void Write(Lines& out);
  // Adds statements that make the host paths which Write does not: files, and those that a program
  // on the node sees as they are.
  void WriteHostPaths(Lines& out) const;

 private:
  // Empty if the path is not known until the job runs.
  absl::string_view PathOf(const v1::Volume& volume) const;
  bool CanBind(const ContainerContext& context, const v1::Mount& mount, const v1::Volume& volume,
               const std::string& field);
  void WriteVolume(const v1::Volume& volume, const std::string& variable, const std::string& field,
                   Lines& out);
  void WriteFiles(const v1::Volume& volume, const std::string& variable, const std::string& field,
                  Lines& out);
  void PutFile(const v1::ConfigMap& map, const std::string& key, const Word& path, int mode,
               const Annotation& annotation, absl::string_view field, Lines& out);

  ScriptBuilder& builder_;
  int group_index_;
  const v1::TaskGroup& group_;
  absl::flat_hash_map<absl::string_view, int> indices_;
  // Each volume's shell variable. Empty until a container mounts the volume.
  std::vector<std::string> variables_;
  std::set<absl::string_view> unmounted_folders_;
  NamePool names_;
  bool needs_cleanup_ = false;
};

}  // namespace jobglot::launch

#endif  // JOBGLOT_TRANSLATORS_LAUNCH_VOLUMES_H_
