#include "translators/backends/slurm/partitions/scontrol.h"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "absl/types/span.h"
#include "translators/backends/slurm/partitions/lists.h"
#include "translators/backends/slurm/syntax/value_rules.h"
#include "translators/batch/header/values.h"
#include "translators/batch/site/cluster.h"
#include "translators/core/backend.h"
#include "translators/core/codes.h"
#include "translators/core/limits.h"
#include "translators/core/profile.h"
#include "translators/core/quantity.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"

namespace jobglot::batch::slurm {
namespace {

// For the partitions of one file together.
constexpr size_t kMostMembers = 1'000'000;
// A name counts once more for each so many bytes of it.
constexpr size_t kBytesPerMember = 32;
constexpr absl::string_view kPrintAgain = "save scontrol's output again, unchanged";

struct PrintedPartition {
  Partition partition;
  std::vector<std::string> hosts;
  Place place;
};

struct PrintedNode {
  std::string name;
  Hardware hardware;
  std::string key;
  Place place;
};

struct Printout : Settings {
  std::vector<PrintedPartition> partitions;
  std::vector<PrintedNode> nodes;
  // Has no partitions or nodes: only the versions and the limits on arrays.
  Cluster facts;
};

bool StartsRecord(absl::string_view line) {
  return absl::StartsWith(line, "PartitionName=") || absl::StartsWith(line, "NodeName=");
}

bool StartsConfiguration(absl::string_view line) {
  return absl::StartsWith(line, "Configuration data as of ");
}

// One "KEY = VALUE" of `scontrol show config`.
void ReadConfigurationLine(absl::string_view line, Cluster& facts) {
  const std::pair<absl::string_view, absl::string_view> parts =
      absl::StrSplit(line, absl::MaxSplits(" = ", 1));
  const absl::string_view key = absl::StripAsciiWhitespace(parts.first);
  const auto limit_elements = [&](std::optional<int32_t> most) {
    if (most) facts.max_array_elements = std::min<int64_t>(facts.max_array_elements, *most);
  };
  if (key == "SLURM_VERSION") {
    facts.version = ParseVersion(parts.second);
  } else if (key == "MaxArraySize") {
    facts.max_array_size = ParseCount(parts.second);
  } else if (const auto jobs = ParseCount(parts.second); key == "MaxJobCount" && jobs) {
    // Each element counts as a job, and sbatch refuses an array for which the others leave no room.
    limit_elements(*jobs / 2 + 1);
  } else if (key == "SchedulerParameters") {
    for (absl::string_view each : absl::StrSplit(parts.second, ',')) {
      if (absl::ConsumePrefix(&each, "max_array_tasks=")) limit_elements(ParseCount(each));
    }
  }
}

void JoinFacts(const Cluster& facts, Cluster& cluster) {
  cluster.node_version = std::max(cluster.node_version, facts.node_version);
  if (cluster.version == 0) cluster.version = facts.version;
  if (!cluster.max_array_size) cluster.max_array_size = facts.max_array_size;
  cluster.max_array_elements = std::min(cluster.max_array_elements, facts.max_array_elements);
}

bool IsRemark(absl::string_view line) { return line.empty() || line[0] == '#'; }

// The KEY=VALUE words of one partition or node.
class Record {
 public:
  explicit Record(Report& report) : report_(&report) {}

  void AddLine(absl::string_view text, int line) {
    if (fields_.empty()) line_ = line;
    for (const absl::string_view word : absl::StrSplit(text, absl::ByAnyChar(" \t"))) {
      const size_t equals = word.find('=');
      if (equals == absl::string_view::npos) continue;
      const absl::string_view key = word.substr(0, equals);
      // These come last, and hold an administrator's own words.
      in_free_text_ |= key == "Reason" || key == "Comment" || key == "Extra";
      if (!in_free_text_) fields_.try_emplace(key, Field{word.substr(equals + 1), line});
    }
  }

  bool Has(absl::string_view key) const { return fields_.contains(key); }

  Place PlaceOf(absl::string_view key) const {
    return {std::string(key), Has(key) ? fields_.at(key).line : line_};
  }

  // Empty if it is absent or null.
  absl::string_view Text(absl::string_view key) const {
    const auto found = fields_.find(key);
    return found == fields_.end() || found->second.value == "(null)" ? "" : found->second.value;
  }

  std::vector<std::string> List(absl::string_view key) const {
    if (Text(key) == "ALL") return {};
    return absl::StrSplit(Text(key), ',', absl::SkipEmpty());
  }

  // Nothing if it is absent or unlimited.
  std::optional<int64_t> Number(absl::string_view key) const {
    if (!Has(key) || Text(key) == "UNLIMITED") return std::nullopt;
    const std::optional<int32_t> number = ParseCount(Text(key));
    if (!number) Refuse(key, "a number");
    return number;
  }

  void Require(absl::string_view key) const {
    if (!Text(key).empty()) return;
    report_->AddAt(Code::kMissingField, PlaceOf(key), absl::StrCat("the record has no ", key),
                   std::string(kPrintAgain));
  }

  void Refuse(absl::string_view key, absl::string_view wanted) const {
    report_->AddAt(Code::kInvalidValue, PlaceOf(key),
                   absl::StrCat(Quoted(Text(key)), " is not ", wanted), std::string(kPrintAgain));
  }

 private:
  struct Field {
    absl::string_view value;
    int line;
  };

  absl::flat_hash_map<absl::string_view, Field> fields_;
  int line_ = 0;
  bool in_free_text_ = false;
  Report* report_;
};

PrintedPartition ReadPartitionRecord(const Record& record, size_t& members_left) {
  for (const char* key : {"PartitionName", "MaxTime", "State"}) record.Require(key);
  PrintedPartition printed{.place = record.PlaceOf("PartitionName")};
  Partition& partition = printed.partition;
  partition.name = std::string(record.Text("PartitionName"));
  partition.state = std::string(record.Text("State"));
  partition.is_default = record.Text("Default") == "YES";
  if (const auto seconds = ParseSeconds(record.Text("MaxTime"))) {
    if (*seconds > 0) partition.max_minutes = DivideUp(*seconds, 60);
  } else if (!record.Text("MaxTime").empty()) {
    record.Refuse("MaxTime", "a time");
  }
  // Slurm takes a memory limit of zero for none.
  const auto memory_limit = [&](absl::string_view key) {
    const int64_t limit = record.Number(key).value_or(0);
    return limit == 0 ? kNoLimit : limit;
  };
  partition.min_nodes = record.Number("MinNodes").value_or(0);
  partition.max_nodes = record.Number("MaxNodes").value_or(kNoLimit);
  partition.max_cpus_per_node = record.Number("MaxCPUsPerNode").value_or(kNoLimit);
  partition.max_memory_per_cpu = memory_limit("MaxMemPerCPU");
  partition.max_memory_per_node = memory_limit("MaxMemPerNode");
  partition.default_memory_per_cpu = record.Number("DefMemPerCPU");
  partition.default_memory_per_node = record.Number("DefMemPerNode");
  partition.accounts = {record.List("AllowAccounts"), record.List("DenyAccounts")};
  partition.qos = {record.List("AllowQos"), record.List("DenyQos")};
  partition.total_nodes = record.Number("TotalNodes").value_or(kNoLimit);
  partition.total_cpus = record.Number("TotalCPUs").value_or(kNoLimit);
  auto hosts = ExpandHosts(record.Text("Nodes"), members_left);
  size_t members = 0;
  for (size_t i = 0; hosts && i < hosts->size(); ++i)
    members += 1 + (*hosts)[i].size() / kBytesPerMember;
  if (hosts && members <= members_left) {
    members_left -= members;
    printed.hosts = *std::move(hosts);
  } else {
    record.Refuse("Nodes", absl::StrCat("a list of hosts within the ", members_left,
                                        " that this file's partitions may still have"));
  }
  return printed;
}

PrintedNode ReadNodeRecord(const Record& record) {
  for (const char* key : {"NodeName", "CPUTot", "RealMemory"}) record.Require(key);
  PrintedNode node{.name = std::string(record.Text("NodeName")),
                   .place = record.PlaceOf("NodeName")};
  Hardware& hardware = node.hardware;
  hardware.cpus = record.Number(record.Has("CPUEfctv") ? "CPUEfctv" : "CPUTot").value_or(0);
  hardware.memory = std::max<int64_t>(
      record.Number("RealMemory").value_or(0) - record.Number("MemSpecLimit").value_or(0), 0);
  hardware.tmp = record.Number("TmpDisk");
  hardware.sockets = record.Number("Sockets");
  hardware.cores_per_socket = record.Number("CoresPerSocket");
  hardware.threads_per_core = record.Number("ThreadsPerCore");
  if (auto gres = ParseGresList(record.Text("Gres"))) {
    hardware.gres = *std::move(gres);
    absl::c_stable_sort(hardware.gres,
                        [](const Gres& a, const Gres& b) { return a.Label() < b.Label(); });
  } else {
    record.Refuse("Gres", "a list of generic resources");
  }
  hardware.features = record.List("AvailableFeatures");
  absl::c_sort(hardware.features);
  node.key = hardware.Key();
  return node;
}

using NodesByName = absl::flat_hash_map<absl::string_view, const PrintedNode*>;

Partition WithFlavors(const PrintedPartition& printed, const NodesByName& nodes) {
  Partition partition = printed.partition;
  auto& members = partition.members.emplace();
  absl::flat_hash_map<absl::string_view, int> places;
  int64_t described = 0;
  for (const std::string& host : printed.hosts) {
    const auto node = nodes.find(host);
    if (node == nodes.end()) {
      members.emplace(host, Partition::kUndescribed);
      continue;
    }
    const auto [place, is_new] = places.emplace(node->second->key, partition.flavors.size());
    if (is_new) partition.flavors.push_back({.hardware = node->second->hardware});
    ++partition.flavors[place->second].nodes;
    members.emplace(host, place->second);
    ++described;
  }
  partition.described = described == std::ssize(printed.hosts) &&
                        (partition.total_nodes == kNoLimit || described >= partition.total_nodes);
  NameFlavors(partition.flavors);
  return partition;
}

// Remembers where each name was first described.
class Descriptions {
 public:
  void Add(const std::string& name, const Place& place, const ClusterPart& part, bool clashes) {
    const auto [first, first_place] = origins_.try_emplace(name, &part, &place).first->second;
    if (!clashes) return;
    constexpr const char* kHint =
        "remove one, or give each cluster's files to a profile with cluster_files";
    if (first == &part) {
      part.report->AddAt(
          Code::kDuplicateKey, place,
          absl::StrCat(Quoted(name), " is described already, and the first description counts"),
          kHint);
      return;
    }
    const std::string also = absl::StrCat(Quoted(name), " is also described in ");
    first->report->AddAt(Code::kConflict, *first_place, also + part.file, kHint);
    part.report->AddAt(Code::kConflict, place, also + first->file, kHint);
  }

 private:
  absl::flat_hash_map<std::string, std::pair<const ClusterPart*, const Place*>> origins_;
};

}  // namespace

bool IsScontrolOutput(absl::string_view text) {
  for (absl::string_view line : absl::StrSplit(text, '\n')) {
    line = absl::StripAsciiWhitespace(line);
    if (!IsRemark(line)) return StartsRecord(line) || StartsConfiguration(line);
  }
  return false;
}

std::shared_ptr<const Settings> ReadScontrolOutput(absl::string_view text, const Limits& limits,
                                                   Report& report) {
  auto printout = std::make_shared<Printout>();
  size_t members_left = std::min(kMostMembers, static_cast<size_t>(limits.nodes));
  Record record(report);
  const auto finish = [&] {
    if (record.Has("PartitionName")) {
      printout->partitions.push_back(ReadPartitionRecord(record, members_left));
    } else if (record.Has("NodeName")) {
      printout->nodes.push_back(ReadNodeRecord(record));
      int& newest = printout->facts.node_version;
      newest = std::max(newest, ParseVersion(record.Text("Version")));
    }
    record = Record(report);
  };
  int number = 0;
  bool in_configuration = false;
  for (absl::string_view line : absl::StrSplit(text, '\n')) {
    ++number;
    line = absl::StripAsciiWhitespace(line);
    if (StartsRecord(line) || StartsConfiguration(line)) {
      finish();
      in_configuration = StartsConfiguration(line);
    }
    if (in_configuration) {
      ReadConfigurationLine(line, printout->facts);
    } else if (!IsRemark(line)) {
      record.AddLine(line, number);
    }
    // Each bad host list can cost as much as the longest good one.
    if (report.error_count() >= 10) return printout;
  }
  finish();
  return printout;
}

std::shared_ptr<const Cluster> JoinScontrolOutput(absl::Span<const ClusterPart> parts) {
  auto cluster = std::make_shared<Cluster>();
  NodesByName nodes;
  Descriptions node_names;
  Descriptions partition_names;
  for (const ClusterPart& part : parts) {
    const auto& printout = dynamic_cast<const Printout&>(*part.content);
    JoinFacts(printout.facts, *cluster);
    for (const PrintedNode& node : printout.nodes) {
      const auto [first, is_new] = nodes.emplace(node.name, &node);
      node_names.Add(node.name, node.place, part, !is_new && first->second->key != node.key);
      cluster->hosts.insert(node.name);
      cluster->features.insert(node.hardware.features.begin(), node.hardware.features.end());
    }
  }
  for (const ClusterPart& part : parts) {
    for (const auto& printed : dynamic_cast<const Printout&>(*part.content).partitions) {
      cluster->hosts.insert(printed.hosts.begin(), printed.hosts.end());
      const bool is_new = cluster->Add(WithFlavors(printed, nodes));
      partition_names.Add(printed.partition.name, printed.place, part, !is_new);
    }
  }
  return cluster;
}

}  // namespace jobglot::batch::slurm
