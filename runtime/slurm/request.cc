#include "runtime/slurm/request.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/environment.h"
#include "runtime/base/system.h"
#include "runtime/base/text.h"
#include "runtime/job/state.h"
#include "runtime/slurm/amounts.h"
#include "runtime/slurm/multi_prog.h"
#include "runtime/slurm/notation.h"
#include "runtime/slurm/options.h"
#include "runtime/slurm/placement.h"
#include "runtime/slurm/step.h"

namespace jobglot::run::slurm {
namespace {

// Reads a list of hosts, or the file that it names if it has a slash. A file's line may end in a
// comment, and "host*3" stands for three lines.
bool ReadHosts(std::string_view list, bool is_file, Words& hosts, Report& report) {
  if (!is_file && list.find('/') == std::string_view::npos) {
    return ExpandHosts(list, hosts) || report.Fatal({"Invalid node list specified"});
  }
  const std::optional<std::string> file = ReadFile(Cat({list}));
  if (!file) return report.Error({"error opening file ", list, ", ", LastError()});
  for (std::string_view lines = *file; !lines.empty();) {
    std::string_view line = ConsumeUntil(lines, '\n');
    line = ConsumeUntil(line, '#');
    const std::string_view names = ConsumeUntil(line, '*');
    for (int64_t copies = names.empty() ? 0 : ParseNumber(line).value_or(1); copies > 0; --copies) {
      if (!ExpandHosts(names, hosts)) return report.Error({"Invalid hostfile ", list});
    }
  }
  return !hosts.empty() || report.Error({"Hostlist is empty!"});
}

class RequestMaker {
 public:
  RequestMaker(const Environment& environment, const JobState& job, Component& component,
               Report& report)
      : environment_(environment),
        job_(job),
        component_(component),
        options_(component.options),
        request_(component.request),
        report_(report) {}

  bool Make(bool divides_nodes) {
    if (divides_nodes && options_.Inherited("nodes")) options_.Clear("nodes");
    tasks_ = options_.Number("ntasks");
    nodes_inherited_ = options_.Inherited("nodes");
    if (!ResolveAmounts(options_, report_) || !ReadDistribution() || !ReadNodeCount() ||
        !ReadPrograms() || !ReadNodeLists() || !ApplyArbitraryOrder()) {
      return false;
    }
    const int64_t stated = tasks_;
    FitTasksToNodes();
    if (request_.order == Order::kArbitrary) {
      tasks_ = std::ssize(request_.required);
      if (tasks_ == 0 || tasks_ != stated) {
        return report_.Error(
            {"You asked for ", stated, " tasks but hostlist specified ", tasks_, " nodes"});
      }
    }
    if (!ChooseNodeCount(divides_nodes)) return false;
    request_.tasks_per_node = options_.Number("ntasks-per-node");
    if (tasks_ == 0 && (request_.tasks_per_node > 0 || !options_.Has("cpus-per-task"))) {
      tasks_ = request_.max_nodes * std::max<int64_t>(request_.tasks_per_node, 1);
    }
    request_.tasks = std::min<int64_t>(tasks_, INT32_MAX);
    if (!RequestAmounts(options_, job_, request_, report_)) return false;
    NameDistribution();
    return true;
  }

 private:
  bool ReadDistribution() {
    std::string_view flags = options_.Text("distribution");
    if (!options_.Has("distribution")) return true;
    std::string_view levels = ConsumeUntil(flags, ',');
    if (EqualsIgnoringCase(levels, "pack") || EqualsIgnoringCase(levels, "nopack")) {
      request_.pack = levels.size() == 4;
      return true;
    }
    request_.pack = EqualsIgnoringCase(flags, "pack");
    std::string& name = component_.distribution;
    bool valid = request_.pack || flags.empty() || EqualsIgnoringCase(flags, "nopack");
    if (ConsumePrefix(levels, "plane")) {
      request_.order = Order::kPlane;
      request_.plane = ConsumePrefix(levels, "=") ? ParseNumber(levels).value_or(0)
                                                  : environment_.Number("SLURM_DIST_PLANESIZE", 0);
      valid = request_.plane > 0 && request_.plane <= INT32_MAX;
      Append(name, {"plane"});
    } else if (levels == "arbitrary" || levels == "hostfile") {
      request_.order = Order::kArbitrary;
      Append(name, {"arbitrary"});
    } else {
      valid &= ReadLevels(levels);
    }
    return valid || report_.Invalid("distribution");
  }

  // Reads NODES[:SOCKETS[:CORES]], of which only the first has an effect.
  bool ReadLevels(std::string_view levels) {
    std::string_view fallback = "block";
    for (int level = 0; level == 0 || !levels.empty(); ++level) {
      std::string_view order = ConsumeUntil(levels, ':');
      if (order == "*") order = fallback;
      const bool cyclic = EqualsIgnoringCase(order, "cyclic");
      if (level == 0 && cyclic) request_.order = Order::kCyclic;
      const bool known = cyclic || EqualsIgnoringCase(order, "block") ||
                         (level > 0 && EqualsIgnoringCase(order, "fcyclic"));
      if (level == 3 || !known) return false;
      Append(component_.distribution, {level == 0 ? "" : ":", order});
      fallback = level == 0 ? "cyclic" : order;
    }
    return true;
  }

  // Completes SLURM_DISTRIBUTION. Slurm names no default order for a step with --mem=0.
  void NameDistribution() {
    std::string& name = component_.distribution;
    if (name.empty() && (!options_.Has("mem") || options_.Number("mem") > 0)) {
      // With no more tasks than nodes both orders are the same, and Slurm calls it cyclic.
      Append(name,
             {request_.tasks > 0 && request_.tasks <= request_.min_nodes ? "cyclic" : "block"});
    }
    if (request_.pack) Append(name, {name.empty() ? "pack" : ",pack"});
  }

  // -N is a number, a range, or a list of which only the ends count here.
  bool ReadNodeCount() {
    std::string_view text = options_.Text("nodes");
    request_.min_nodes = request_.max_nodes = 0;
    if (!options_.Has("nodes")) return true;
    const int64_t least = ConsumeNumber(text).value_or(-1);
    int64_t most = least;
    while (ConsumePrefix(text, "-") || ConsumePrefix(text, ",")) {
      most = ConsumeNumber(text).value_or(-1);
    }
    if ((!text.empty() && text[0] != ':') || least < 0 || most < least || most > INT32_MAX) {
      return report_.Invalid("nodes");
    }
    request_.min_nodes = request_.pack && nodes_inherited_ ? 1 : least;
    request_.max_nodes = most;
    return true;
  }

  bool ReadPrograms() {
    if (!options_.Has("multi-prog")) return true;
    const std::string& path = component_.command[0];
    std::optional<std::string> text = ReadFile(path);
    if (!text) return report_.Error({"Could not open multi_prog config file ", path});
    component_.programs.swap(*text);
    return CheckPrograms(component_.programs, path, tasks_, report_);
  }

  // The number of the group's node that has this name or address, or -1.
  int FindNode(std::string_view name) const {
    int by_first_label = -1;
    for (const Node& node : job_.nodes) {
      if (node.group != request_.group) continue;
      if (node.name == name) return &node - job_.nodes.data();
      std::string_view labels = node.name;
      if (ConsumeUntil(labels, '.') == name) by_first_label = &node - job_.nodes.data();
    }
    return by_first_label;
  }

  bool ReadNodeLists() {
    if (options_.Has("relative") && (options_.Has("nodelist") || options_.Has("exclude"))) {
      return report_.Error({"-r,--relative not allowed with -w,--nodelist or -x,--exclude."});
    }
    std::string_view list = options_.Text("nodefile");
    bool is_file = !list.empty();
    if (!is_file) list = options_.Text("nodelist");
    if (list.empty() && environment_.Has("SLURM_HOSTFILE")) {
      list = environment_.Get("SLURM_HOSTFILE");
      is_file = true;
      request_.order = Order::kArbitrary;
      component_.distribution = Cat({"arbitrary"});
    }
    Words required;
    Words excluded;
    if (!ReadHosts(list, is_file, required, report_) ||
        !ReadHosts(options_.Text("exclude"), false, excluded, report_)) {
      return false;
    }
    // Names that the job does not have are those of the cluster that the script was written for.
    for (const std::string& name : excluded) {
      const int node = FindNode(name);
      if (node >= 0 && !Contains(request_.excluded, node)) request_.excluded.push_back(node);
    }
    return RequireNodes(required, is_file || list.find('/') != std::string_view::npos);
  }

  bool RequireNodes(const Words& names, bool from_file) {
    for (const std::string& name : names) {
      const int node = FindNode(name);
      if (node < 0) return report_.Unable(job_, Cat({kNoSuchNodes, ": ", name}));
      if (Contains(request_.excluded, node)) {
        return report_.Error({"Requested node ", name, " is also in the excluded list."});
      }
      // An arbitrary order reads no more of a file than it has tasks.
      if (request_.order == Order::kArbitrary && from_file && tasks_ > 0 &&
          std::ssize(request_.required) == tasks_) {
        break;
      }
      const bool is_new = !Contains(request_.required, node);
      named_nodes_ += is_new ? 1 : 0;
      if (is_new || request_.order == Order::kArbitrary) request_.required.push_back(node);
    }
    if (request_.min_nodes == 0) request_.min_nodes = named_nodes_;
    return true;
  }

  bool ApplyArbitraryOrder() {
    if (request_.order != Order::kArbitrary) return true;
    if (options_.Typed("nodes")) {
      return report_.Error({"--nodes is incompatible with --distribution=arbitrary"});
    }
    if (!options_.Typed("ntasks")) tasks_ = request_.required.size();
    request_.min_nodes = request_.max_nodes = named_nodes_;
    return true;
  }

  // Settles what the counts of tasks and of nodes say about each other.
  void FitTasksToNodes() {
    if (tasks_ == 0 || request_.min_nodes == 0) return;
    request_.max_nodes = std::min(request_.max_nodes, tasks_);
    if (tasks_ < request_.min_nodes) {
      report_.Warn({"can't run ", tasks_, " processes on ", request_.min_nodes,
                    " nodes, setting nnodes to ", tasks_});
      request_.min_nodes = request_.max_nodes = tasks_;
      nodes_inherited_ = false;
    }
    const int64_t per_node = options_.Number("ntasks-per-node");
    if (per_node == 0) return;
    if (options_.Inherited("ntasks") && !nodes_inherited_) {
      tasks_ = 0;  // A step that states its nodes does not inherit the job's task count.
    } else if (request_.pack && nodes_inherited_) {
      if (tasks_ <= per_node) return;
      report_.Warn({"can't honor --ntasks-per-node set to ", per_node,
                    " which doesn't match the requested tasks ", tasks_,
                    " and -mpack, which forces min number of nodes to 1"});
      options_.Clear("ntasks-per-node");
    } else if (request_.max_nodes > 0 && tasks_ > request_.max_nodes * per_node) {
      report_.Warn({"can't honor --ntasks-per-node set to ", per_node,
                    " which doesn't match the requested tasks ", tasks_,
                    " with the maximum number of requested nodes ", request_.max_nodes,
                    ". Ignoring --ntasks-per-node."});
      options_.Clear("ntasks-per-node");
    }
  }

  // How many such nodes the tasks fill.
  int64_t FewestNodes(const Node& node) const {
    int64_t per_node = node.total.cpus / std::max<int64_t>(options_.Number("cpus-per-task"), 1);
    if (options_.Has("ntasks-per-node"))
      per_node = std::min(per_node, options_.Number("ntasks-per-node"));
    return (tasks_ - 1) / std::max<int64_t>(per_node, 1) + 1;
  }

  bool ChooseNodeCount(bool divides_nodes) {
    std::vector<int> nodes;
    for (const Node& node : job_.nodes) {
      if (node.group == request_.group) nodes.push_back(&node - job_.nodes.data());
    }
    const int64_t size = nodes.size();
    const int64_t allowed = size - request_.excluded.size();
    if (nodes_inherited_) request_.min_nodes = std::min(request_.min_nodes, size);
    request_.skipped_nodes = options_.Number("relative");
    if (options_.Has("relative") &&
        request_.skipped_nodes + std::max<int64_t>(request_.min_nodes, 1) > size) {
      return report_.Error({"--relative and ", nodes_inherited_ ? "SLURM_JOB_NUM_NODES" : "--nodes",
                            " option incompatible with count of allocated nodes (",
                            request_.skipped_nodes, "+", request_.min_nodes, ">", size, ")"});
    }
    if (request_.min_nodes == 0) {
      const int64_t wanted = divides_nodes ? FewestNodes(job_.nodes[nodes[0]])
                             : tasks_ > 0  ? tasks_
                                           : size;
      request_.min_nodes = std::max<int64_t>(std::min(wanted, allowed), 1);
    }
    request_.max_nodes = std::min(std::max(request_.max_nodes, request_.min_nodes), allowed);
    if (request_.min_nodes > request_.max_nodes) {
      return report_.Error(
          {"Only allocated ", request_.max_nodes, " nodes asked for ", request_.min_nodes});
    }
    // With --exclude, Slurm takes the first of the nodes that are left, whether they are busy or
    // not.
    if (!options_.Has("exclude") || divides_nodes) return true;
    for (const int node : nodes) {
      if (named_nodes_ >= request_.max_nodes) break;
      if (Contains(request_.excluded, node) || Contains(request_.required, node)) continue;
      request_.required.push_back(node);
      ++named_nodes_;
    }
    return true;
  }

  const Environment& environment_;
  const JobState& job_;
  Component& component_;
  Options& options_;
  Request& request_;
  Report& report_;
  int64_t tasks_ = 0;        // Zero while nothing has stated them.
  int64_t named_nodes_ = 0;  // The distinct ones among the required nodes.
  bool nodes_inherited_ = false;
};

}  // namespace

bool MakeRequest(const Environment& environment, const JobState& job, bool divides_nodes,
                 Component& component, Report& report) {
  return RequestMaker(environment, job, component, report).Make(divides_nodes);
}

}  // namespace jobglot::run::slurm
