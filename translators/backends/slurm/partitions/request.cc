#include "translators/backends/slurm/partitions/request.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "translators/backends/slurm/partitions/lists.h"
#include "translators/backends/slurm/syntax/options.h"
#include "translators/backends/slurm/syntax/slurm_values.h"
#include "translators/batch/header/directives.h"
#include "translators/batch/header/values.h"
#include "translators/batch/site/cluster.h"
#include "translators/batch/site/request.h"
#include "translators/core/quantity.h"

namespace jobglot::batch::slurm {
namespace {

// Keeps the work for one job small. Longer lists are not judged.
constexpr size_t kMostNamedHosts = 16'384;

class RequestReader {
 public:
  explicit RequestReader(absl::Span<const Directives> components) : components_(components) {}

  Request Read() && {
    request_.minutes = Minutes("time");
    request_.min_minutes = Minutes("time-min");
    if (request_.minutes != 0 && request_.min_minutes > request_.minutes) {
      request_.contradiction = "--time-min is longer than --time";
    }
    request_.account = std::string(Value("account"));
    request_.qos = std::string(Value("qos"));
    request_.listed = Hosts("nodelist");
    request_.excluded = Hosts("exclude");
    ReadProcessors();
    ReadMemory();
    ReadGres();
    ReadNodes();
    RelateGpus();
    if (request_.tasks != 0) request_.max_nodes = std::min(request_.max_nodes, request_.tasks);
    ReadConstraint();
    for (const char* name : {"core-spec", "thread-spec", "extra-node-info", "nodefile",
                             "tres-per-task", "ntasks-per-tres", "ntasks-per-gpu", "segment"}) {
      if (Find(name) != nullptr) Skip(name);
    }
    return std::move(request_);
  }

 private:
  const Directive* Find(absl::string_view name) const {
    if (components_.size() == 1 || IsPerComponent(name)) return components_.back().Find(name);
    for (size_t i = components_.size(); i-- > 0;) {
      if (const Directive* found = components_[i].Find(name)) return found;
    }
    return nullptr;
  }

  absl::string_view Value(absl::string_view name) const {
    const Directive* directive = Find(name);
    if (directive == nullptr || !directive->value) return "";
    return *directive->value;
  }

  void Skip(absl::string_view name) { request_.unjudged = absl::StrCat("--", name); }

  int64_t Count(absl::string_view name) const { return ParseCount(Value(name)).value_or(0); }

  int64_t Minutes(absl::string_view name) const {
    const std::optional<int64_t> seconds =
        Value(name).empty() ? std::nullopt : ParseSeconds(Value(name));
    if (!seconds) return 0;
    return *seconds == 0 ? kNoLimit : DivideUp(*seconds, 60);
  }

  std::vector<std::string> Hosts(absl::string_view name) {
    const absl::string_view list = Value(name);
    auto hosts = ExpandHosts(list, kMostNamedHosts);
    // With a slash it is the path of a file.
    if (hosts && !absl::StrContains(list, '/')) return *std::move(hosts);
    Skip(name);
    return {};
  }

  void ReadProcessors() {
    request_.tasks = Count("ntasks");
    request_.tasks_per_node = Count("ntasks-per-node");
    request_.tasks_per_socket = Count("ntasks-per-socket");
    request_.tasks_per_core = Count("ntasks-per-core");
    request_.cpus_per_task = Count("cpus-per-task");
    request_.cpus_per_gpu = Count("cpus-per-gpu");
    request_.cpus_per_node = Count("mincpus");
    request_.sockets = Count("sockets-per-node");
    request_.cores_per_socket = Count("cores-per-socket");
    request_.threads_per_core = Value("hint") == "nomultithread" ? 1 : Count("threads-per-core");
    request_.overcommit = Find("overcommit") != nullptr;
    request_.exclusive = Find("exclusive") != nullptr && Value("exclusive").empty();
  }

  void ReadMemory() {
    const std::optional<int64_t> per_cpu = ParseMegabytes(Value("mem-per-cpu"));
    request_.memory_per_cpu = per_cpu.value_or(0);
    request_.memory_per_gpu = ParseMegabytes(Value("mem-per-gpu")).value_or(0);
    if (per_cpu == 0) request_.memory = 0;
    if (!per_cpu && request_.memory_per_gpu == 0) request_.memory = ParseMegabytes(Value("mem"));
    request_.tmp = ParseMegabytes(Value("tmp")).value_or(0);
  }

  std::vector<Gres> GresOf(absl::string_view name) {
    if (Value(name).empty()) return {};
    std::string list(Value(name));
    if (name != "gres") list = "gpu:" + absl::StrReplaceAll(list, {{",", ",gpu:"}});
    std::optional<std::vector<Gres>> gres = ParseGresList(list);
    if (!gres) Skip(name);
    return std::move(gres).value_or(std::vector<Gres>());
  }

  Gres OneGresOf(absl::string_view name) {
    const std::vector<Gres> gres = GresOf(name);
    if (gres.size() > 1) Skip(name);
    return gres.size() == 1 ? gres.front() : Gres{};
  }

  void ReadGres() {
    std::vector<Gres>& all = request_.gres_per_node;
    // Of two counts for one resource, Slurm takes the later.
    for (const char* name : {"gpus-per-node", "gres"}) {
      for (Gres& gres : GresOf(name)) {
        std::erase_if(all, [&](const Gres& old) { return old.Label() == gres.Label(); });
        if (gres.count > 0) all.push_back(std::move(gres));
      }
    }
    request_.gpus = OneGresOf("gpus");
    request_.gpus_per_task = OneGresOf("gpus-per-task");
    for (Gres& gres : GresOf("gpus-per-socket")) {
      if (request_.sockets == 0)
        request_.contradiction = "--gpus-per-socket needs --sockets-per-node";
      // scontrol does not show how many of a node's GPUs each socket has.
      Skip("gpus-per-socket");
      gres.count = SaturatingMultiply(gres.count, request_.sockets);
      all.push_back(std::move(gres));
    }
  }

  void ReadNodes() {
    Request& r = request_;
    if (const std::optional<NodeRange> range = ParseNodeRange(Value("nodes"))) {
      r.stated_nodes = range->least;
      r.stated_max_nodes = r.max_nodes = std::max(range->most.value_or(range->least), 1);
    } else if (Find("nodes") != nullptr) {
      Skip("nodes");
    }
    // sbatch lowers the count of nodes to that of the tasks.
    if (r.tasks != 0 && r.tasks < r.stated_nodes) r.stated_nodes = r.max_nodes = r.tasks;
    r.min_nodes = std::max<int64_t>(r.stated_nodes, 1);
    if (r.tasks == 0 && r.tasks_per_node != 0 && r.max_nodes <= r.min_nodes) {
      r.tasks = r.min_nodes * r.tasks_per_node;
    }
    const int64_t tasks =
        r.tasks != 0 ? r.tasks : r.min_nodes * std::max<int64_t>(r.tasks_per_node, 1);
    r.total_cpus = r.overcommit ? r.min_nodes
                                : SaturatingMultiply(tasks, std::max<int64_t>(r.cpus_per_task, 1));
  }

  // `count`, which the GPU options imply, must agree with what the job says itself.
  void Imply(int64_t whole, int64_t part, int64_t& count, absl::string_view what) {
    if (whole % part != 0 || (count != 0 && count != whole / part)) {
      request_.contradiction = absl::StrCat("its GPU options do not agree on the number of ", what);
    }
    count = std::max<int64_t>(whole / part, 1);
  }

  // Whether sbatch works out a number of tasks for a job that states none.
  bool ImpliesTasks() const {
    const bool has_fixed_size = request_.stated_nodes == request_.stated_max_nodes;
    if (Find("ntasks-per-node") != nullptr) return has_fixed_size || request_.stated_nodes == 0;
    return has_fixed_size && request_.cpus_per_task == 0;
  }

  void RelateGpus() {
    Request& r = request_;
    const int64_t per_node = r.GpusPerNode();
    const int64_t per_task = r.gpus_per_task.count;
    if (r.gpus.count != 0 && per_node != 0) {
      int64_t nodes = 0;
      Imply(r.gpus.count, per_node, nodes, "nodes");
      if (nodes < r.min_nodes || nodes > r.max_nodes) {
        r.contradiction = absl::StrCat("its GPU options need ", nodes, " nodes, unlike --nodes");
      }
      r.min_nodes = r.max_nodes = nodes;
    }
    if (r.gpus.count != 0 && per_task != 0) Imply(r.gpus.count, per_task, r.tasks, "tasks");
    if (per_node != 0 && per_task != 0) {
      Imply(per_node, per_task, r.tasks_per_node, "tasks on a node");
    }
    if (r.gpus.count != 0) {
      if (r.gpus.count < r.min_nodes) r.contradiction = "--gpus is less than the number of nodes";
      // Without --nodes, Slurm gives more GPUs where the tasks need more nodes.
      if (r.stated_nodes != 0) r.max_nodes = std::min(r.max_nodes, r.gpus.count);
    }
    if (per_task != 0 && r.tasks == 0 && !ImpliesTasks()) {
      r.contradiction = "--gpus-per-task needs --ntasks or --gpus";
    }
  }

  void ReadConstraint() {
    absl::string_view text = Value("constraint");
    bool is_alternative = false;
    while (!text.empty()) {
      const size_t end = text.find_first_of("&,|");
      const absl::string_view feature = text.substr(0, end);
      if (!IsPlainName(feature)) {
        request_.constraint.clear();
        Skip("constraint");
        return;
      }
      request_.constraint.push_back({is_alternative, std::string(feature)});
      if (end == absl::string_view::npos) return;
      is_alternative = text[end] == '|';
      text.remove_prefix(end + 1);
    }
  }

  absl::Span<const Directives> components_;
  Request request_;
};

}  // namespace

Request RequestOf(absl::Span<const Directives> components) {
  return RequestReader(components).Read();
}

}  // namespace jobglot::batch::slurm
