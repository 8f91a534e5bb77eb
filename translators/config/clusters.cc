#include "translators/config/clusters.h"

#include <filesystem>
#include <map>

#include "absl/algorithm/container.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "translators/engine/catalog.h"

namespace jobglot::config {

std::vector<const Settings*> ContentsOf(absl::Span<const ClusterFile* const> files) {
  std::vector<const Settings*> contents;
  contents.reserve(files.size());
  for (const ClusterFile* file : files) contents.push_back(file->content.get());
  return contents;
}

std::shared_ptr<const Cluster> JoinFiles(absl::Span<const ClusterFile* const> files) {
  auto cluster = std::make_shared<Cluster>();
  std::vector<Report> reports(files.size());
  std::map<std::string, std::vector<ClusterPart>> parts;
  std::vector<absl::string_view> digests;
  for (size_t i = 0; i < files.size(); ++i) {
    cluster->files.push_back(*files[i]);
    parts[files[i]->manager].push_back({AsText(files[i]->file), files[i]->content, &reports[i]});
    digests.emplace_back(files[i]->digest);
  }
  auto settings = std::make_shared<SettingsMap>();
  for (const auto& [manager, own] : parts) {
    settings->emplace(manager, BuiltinCatalog()->backends.Find(manager)->queues.join(own));
  }
  cluster->settings = std::move(settings);
  // Their order matters only if they disagree.
  if (absl::c_none_of(reports, [](const Report& each) { return each.has_errors(); })) {
    absl::c_sort(digests);
  }
  cluster->digest = RevisionOf({absl::StrJoin(digests, "")});
  for (size_t i = 0; i < files.size(); ++i) {
    Collect(reports[i], files[i]->file, cluster->findings.emplace_back());
  }
  return cluster;
}

std::string NormalPath(const std::string& path) {
  return std::string(
      absl::StripSuffix(std::filesystem::path(path).lexically_normal().string(), "/"));
}

std::string ResolvePath(const std::string& from, const std::string& path) {
  return NormalPath(std::filesystem::path(from).parent_path() / path);
}

bool SeemsToReference(const Source& source, const std::string& file) {
  const std::filesystem::path relative =
      std::filesystem::path(NormalPath(file)).lexically_relative(ResolvePath(source.name, "."));
  const auto first = absl::c_find_if(relative, [](const auto& step) { return step != ".."; });
  return first != relative.end() && absl::c_any_of(source.files, [&](const File& each) {
           const size_t key = each.bytes.find("cluster_files");
           return key != std::string::npos &&
                  each.bytes.find(first->string(), key) != std::string::npos;
         });
}

}  // namespace jobglot::config
