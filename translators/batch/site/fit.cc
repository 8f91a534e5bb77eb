#include "translators/batch/site/fit.h"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "translators/batch/header/values.h"
#include "translators/batch/site/cluster.h"
#include "translators/batch/site/request.h"
#include "translators/core/quantity.h"
#include "translators/core/report.h"

namespace jobglot::batch {
namespace {

int64_t OrOne(int64_t count) { return std::max<int64_t>(count, 1); }

std::string Lacks(const absl::AlphaNum& needed, absl::string_view what, const absl::AlphaNum& had) {
  return absl::StrCat("a node needs ", needed, " ", what, " and has ", had);
}

std::string BrokenTime(const Request& request, const Partition& partition) {
  const int64_t minutes = std::max(request.minutes, request.min_minutes);
  if (minutes <= partition.max_minutes) return "";
  return absl::StrCat("its time limit is ",
                      minutes == kNoLimit ? "unlimited" : FormatMinutes(minutes),
                      ", and the partition allows ", FormatMinutes(partition.max_minutes));
}

std::string BrokenSize(const Request& request, const Partition& partition) {
  const int64_t most = std::min(partition.max_nodes, partition.total_nodes);
  if (request.min_nodes > most) {
    return absl::StrCat("it needs ", request.min_nodes, " nodes, and the partition ",
                        most == partition.total_nodes ? "has " : "allows ", most);
  }
  if (request.max_nodes < partition.min_nodes) {
    return absl::StrCat("the partition takes no job of fewer than ", partition.min_nodes, " nodes");
  }
  const int64_t cpus = std::min(
      partition.total_cpus, SaturatingMultiply(partition.max_cpus_per_node, partition.total_nodes));
  if (request.total_cpus <= cpus) return "";
  return absl::StrCat("it needs ", request.total_cpus, " CPUs, and the partition has ", cpus);
}

// The partition's default memory, and the CPUs that Slurm adds to keep within MaxMemPerCPU.
Request UnderMemoryRules(Request request, const Partition& partition) {
  if (!request.memory && request.memory_per_cpu == 0 && request.memory_per_gpu == 0) {
    request.memory = partition.default_memory_per_node;
    request.memory_per_cpu = partition.default_memory_per_cpu.value_or(0);
  }
  const int64_t most = partition.max_memory_per_cpu;
  if (request.memory_per_cpu > most) {
    const int64_t factor = DivideUp(request.memory_per_cpu, most);
    request.cpus_per_task = SaturatingMultiply(OrOne(request.cpus_per_task), factor);
    request.memory_per_cpu = DivideUp(request.memory_per_cpu, factor);
  }
  request.cpus_per_node =
      std::max(request.cpus_per_node, DivideUp(request.memory.value_or(0), most));
  return request;
}

// What one node can give the job, or why it can give nothing.
struct Offer {
  Fit fit;
  int64_t tasks = 0;
  int64_t gpus = 0;
  int64_t nodes = 0;
  // How many of them --nodelist names.
  int64_t listed = 0;
};

class NodeJudge {
 public:
  NodeJudge(const Request& request, const Partition& partition, const Hardware& node)
      : request_(request), partition_(partition), node_(node) {
    cpus_ = std::min(node.cpus, partition.max_cpus_per_node);
    const int64_t threads = OrOne(node.threads_per_core.value_or(1));
    const int64_t cores = node.sockets.value_or(0) * node.cores_per_socket.value_or(0);
    if (request.threads_per_core != 0 && request.threads_per_core < threads && cores != 0) {
      cpus_ = std::min(cpus_, SaturatingMultiply(cores, request.threads_per_core));
    }
    least_tasks_ = OrOne(request.tasks_per_node);
    least_gpus_ = std::max({request.GpusPerNode(), std::min<int64_t>(request.gpus.count, 1),
                            SaturatingMultiply(request.gpus_per_task.count, least_tasks_)});
    least_cpus_ = std::max(
        {SaturatingMultiply(OrOne(request.cpus_per_task), request.overcommit ? 1 : least_tasks_),
         SaturatingMultiply(request.cpus_per_gpu, least_gpus_), request.cpus_per_node});
  }

  Offer Judge() const {
    for (const auto check : {&NodeJudge::MissingFeature, &NodeJudge::MissingGres,
                             &NodeJudge::MissingProcessors, &NodeJudge::MissingMemory}) {
      std::string reason = (this->*check)();
      if (!reason.empty()) return {{v1::ADMISSION_STATE_NEVER, std::move(reason)}};
    }
    Offer offer{.tasks = MostTasks(), .gpus = MostGpus(request_.gpus.type)};
    if (!IsDescribedEnough()) {
      offer.fit = {
          v1::ADMISSION_STATE_UNKNOWN,
          "the nodes' local disk, sockets and resources other than GPUs are not described"};
    }
    return offer;
  }

 private:
  bool IsDescribedEnough() const {
    const bool asks_for_layout = request_.sockets > 1 || request_.cores_per_socket > 1 ||
                                 request_.threads_per_core > 1 || request_.tasks_per_socket != 0;
    return (request_.tmp == 0 || node_.tmp) && (!asks_for_layout || node_.sockets) &&
           (node_.lists_all_gres || absl::c_all_of(request_.gres_per_node, [](const Gres& gres) {
              return gres.name == kGpuGres;
            }));
  }

  // Slurm reads a constraint from left to right, with no precedence.
  std::string MissingFeature() const {
    bool holds = true;
    absl::string_view missing;
    for (const FeatureTerm& term : request_.constraint) {
      const bool has = node_.Has(term.feature);
      holds = term.is_alternative ? holds || has : holds && has;
      if (!has) missing = term.feature;
    }
    return holds ? "" : absl::StrCat("a node lacks the feature ", Quoted(missing));
  }

  std::string Missing(const Gres& gres, int64_t count) const {
    if (count == 0 || (!node_.lists_all_gres && gres.name != kGpuGres)) return "";
    const int64_t had = node_.CountOf(gres.name, gres.type);
    return count <= had ? "" : Lacks(count, absl::StrCat("of ", Quoted(gres.Label())), had);
  }

  std::string MissingGres() const {
    for (const Gres& gres : request_.gres_per_node) {
      if (std::string reason = Missing(gres, gres.count); !reason.empty()) return reason;
    }
    const std::string reason = Missing(request_.gpus, std::min<int64_t>(request_.gpus.count, 1));
    return !reason.empty()
               ? reason
               : Missing(request_.gpus_per_task,
                         SaturatingMultiply(request_.gpus_per_task.count, least_tasks_));
  }

  std::string MissingProcessors() const {
    if (least_cpus_ > cpus_) return Lacks(least_cpus_, "CPUs", cpus_);
    const auto lacks = [](int64_t needed, absl::string_view what, std::optional<int64_t> had) {
      return had && needed > *had ? Lacks(needed, what, *had) : "";
    };
    for (const std::string& reason :
         {lacks(request_.sockets, "sockets", node_.sockets),
          lacks(request_.cores_per_socket, "cores in a socket", node_.cores_per_socket),
          lacks(request_.threads_per_core, "threads in a core", node_.threads_per_core)}) {
      if (!reason.empty()) return reason;
    }
    return "";
  }

  std::string MissingMemory() const {
    const int64_t cpus = request_.exclusive ? cpus_ : least_cpus_;
    const int64_t needed =
        std::max({request_.memory.value_or(0), SaturatingMultiply(request_.memory_per_cpu, cpus),
                  SaturatingMultiply(request_.memory_per_gpu, least_gpus_)});
    if (needed > node_.memory) {
      return Lacks(FormatMegabytes(needed), "of memory", FormatMegabytes(node_.memory));
    }
    if (request_.memory_per_gpu == 0 && needed > partition_.max_memory_per_node) {
      return absl::StrCat("a node needs ", FormatMegabytes(needed),
                          " of memory, and the partition allows ",
                          FormatMegabytes(partition_.max_memory_per_node));
    }
    if (request_.tmp <= node_.tmp.value_or(kNoLimit)) return "";
    return Lacks(FormatMegabytes(request_.tmp), "of local disk",
                 FormatMegabytes(node_.tmp.value_or(0)));
  }

  int64_t UsableCpus() const {
    if (request_.memory_per_cpu == 0) return cpus_;
    return std::min(cpus_, node_.memory / request_.memory_per_cpu);
  }

  int64_t MostGpus(absl::string_view type) const {
    int64_t gpus = node_.CountOf(kGpuGres, type);
    if (request_.cpus_per_gpu != 0) gpus = std::min(gpus, UsableCpus() / request_.cpus_per_gpu);
    if (request_.memory_per_gpu != 0) gpus = std::min(gpus, node_.memory / request_.memory_per_gpu);
    return gpus;
  }

  int64_t MostTasks() const {
    int64_t tasks = request_.overcommit ? kNoLimit : UsableCpus() / OrOne(request_.cpus_per_task);
    const auto cap = [&](int64_t most) { tasks = most == 0 ? tasks : std::min(tasks, most); };
    const int64_t sockets = node_.sockets.value_or(0);
    cap(request_.tasks_per_node);
    cap(request_.tasks_per_socket * sockets);
    cap(SaturatingMultiply(request_.tasks_per_core, sockets * node_.cores_per_socket.value_or(0)));
    const Gres& per_task = request_.gpus_per_task;
    if (per_task.count != 0) cap(MostGpus(per_task.type) / per_task.count);
    return tasks;
  }

  const Request& request_;
  const Partition& partition_;
  const Hardware& node_;
  int64_t cpus_ = 0;
  int64_t least_tasks_ = 0;
  int64_t least_gpus_ = 0;
  int64_t least_cpus_ = 0;
};

// The most that `nodes` of the offered nodes hold together.
int64_t BestTotal(std::vector<const Offer*> offers, int64_t Offer::*amount, int64_t nodes) {
  absl::c_sort(offers, [&](const Offer* a, const Offer* b) { return a->*amount > b->*amount; });
  int64_t total = 0;
  for (const Offer* offer : offers) {
    const int64_t taken = std::min(nodes, offer->nodes);
    total = SaturatingAdd(total, SaturatingMultiply(taken, offer->*amount));
    nodes -= taken;
  }
  return total;
}

// What the offers together fall short of; empty if nothing.
std::string Shortfall(const Request& request, const Partition& partition,
                      const std::vector<Offer>& offers) {
  std::vector<const Offer*> usable;
  int64_t nodes = 0;
  for (const Offer& offer : offers) {
    if (offer.fit.state == v1::ADMISSION_STATE_NEVER) continue;
    usable.push_back(&offer);
    nodes += offer.nodes;
  }
  const int64_t least = std::max(request.min_nodes, partition.min_nodes);
  if (nodes < least) return absl::StrCat("it needs ", least, " nodes, and ", nodes, " suit it");
  nodes = std::min({nodes, request.max_nodes, partition.max_nodes});
  const auto short_of = [&](int64_t needed, absl::string_view what, int64_t Offer::*amount) {
    const int64_t total = BestTotal(usable, amount, nodes);
    return needed <= total ? ""
                           : absl::StrCat("it has ", needed, " ", what, ", and the ", nodes,
                                          nodes == 1 ? " node that it can get holds "
                                                     : " nodes that it can get hold ",
                                          total);
  };
  const std::string reason = short_of(request.tasks, "tasks", &Offer::tasks);
  return reason.empty() ? short_of(request.gpus.count, "GPUs", &Offer::gpus) : reason;
}

std::vector<Offer> OffersOf(const Request& request, const Partition& partition,
                            absl::string_view only) {
  std::vector<Offer> offers;
  offers.reserve(partition.flavors.size());
  for (const NodeFlavor& flavor : partition.flavors) {
    Offer& offer = offers.emplace_back(NodeJudge(request, partition, flavor.hardware).Judge());
    offer.nodes = flavor.nodes;
    if (!only.empty() && flavor.name != only) {
      offer.fit = {v1::ADMISSION_STATE_NEVER, "the job asks for another flavor"};
    }
  }
  if (!partition.members) return offers;
  const auto offer_of = [&](const std::string& host) -> Offer* {
    const auto found = partition.members->find(host);
    if (found == partition.members->end() || found->second == Partition::kUndescribed) {
      return nullptr;
    }
    return &offers[found->second];
  };
  for (const std::string& host : request.excluded) {
    Offer* offer = offer_of(host);
    if (offer != nullptr && --offer->nodes == 0) {
      offer->fit = {v1::ADMISSION_STATE_NEVER, "--exclude names all of its nodes"};
    }
  }
  for (const std::string& host : request.listed) {
    if (Offer* offer = offer_of(host)) ++offer->listed;
  }
  return offers;
}

// Why the job cannot run, with the flavors' own reasons if none of them is of use.
std::string Refusal(const Request& request, const Partition& partition,
                    const std::vector<Offer>& offers) {
  constexpr size_t kMostReasons = 3;
  const auto is_refused = [](const Offer& o) { return o.fit.state == v1::ADMISSION_STATE_NEVER; };
  if (offers.empty() || !absl::c_all_of(offers, is_refused)) {
    return Shortfall(request, partition, offers);
  }
  std::string reason;
  for (size_t i = 0; i < std::min(offers.size(), kMostReasons); ++i) {
    absl::StrAppend(&reason, i == 0 ? "" : "; ", "in ", partition.flavors[i].name, ", ",
                    offers[i].fit.reason);
  }
  return offers.size() > kMostReasons ? reason + "; and so on" : reason;
}

// For a job that the partition as a whole could run.
Fit FitListed(const Request& request, const Partition& partition, std::vector<Offer> offers) {
  const int64_t listed = std::ssize(request.listed);
  for (Offer& offer : offers) {
    if (offer.listed != 0 && offer.fit.state == v1::ADMISSION_STATE_NEVER &&
        listed <= request.max_nodes) {
      return {v1::ADMISSION_STATE_NEVER, absl::StrCat("in --nodelist, ", offer.fit.reason)};
    }
    offer.nodes = offer.listed;
  }
  const std::string reason = Shortfall(request, partition, offers);
  if (reason.empty()) return {};
  if (listed >= request.max_nodes && partition.described) {
    return {v1::ADMISSION_STATE_NEVER, absl::StrCat("within --nodelist, ", reason)};
  }
  return {v1::ADMISSION_STATE_UNKNOWN,
          "it needs nodes besides those of --nodelist, which `sbatch --test-only` refuses"};
}

Fit FitWhole(const Request& request, const Partition& partition, const std::vector<Offer>& offers) {
  std::string reason = Refusal(request, partition, offers);
  if (!reason.empty()) {
    if (partition.described) return {v1::ADMISSION_STATE_NEVER, std::move(reason)};
    return {v1::ADMISSION_STATE_UNKNOWN, "not all of the partition's nodes are described"};
  }
  if (!partition.members && !(request.listed.empty() && request.excluded.empty())) {
    return {v1::ADMISSION_STATE_UNKNOWN, "the names of the partition's nodes are not known"};
  }
  if (!request.listed.empty()) {
    Fit fit = FitListed(request, partition, offers);
    if (fit.state != v1::ADMISSION_STATE_FITS) return fit;
  }
  for (const Offer& offer : offers) {
    if (offer.fit.state == v1::ADMISSION_STATE_UNKNOWN) return offer.fit;
  }
  if (request.unjudged.empty()) return {};
  return {v1::ADMISSION_STATE_UNKNOWN,
          absl::StrCat("the effect of its ", request.unjudged, " is not worked out")};
}

}  // namespace

std::string BrokenLimit(const Request& request, const Partition& partition) {
  if (std::string reason = BrokenTime(request, partition); !reason.empty()) return reason;
  if (std::string reason = BrokenSize(request, partition); !reason.empty()) return reason;
  if (!request.account.empty() && !partition.accounts.Admits(request.account)) {
    return absl::StrCat("the partition is closed to the account ", Quoted(request.account));
  }
  if (!request.qos.empty() &&
      absl::c_none_of(absl::StrSplit(request.qos, ','),
                      [&](absl::string_view qos) { return partition.qos.Admits(qos); })) {
    return absl::StrCat("the partition is closed to the quality of service ", Quoted(request.qos));
  }
  if (!partition.members) return "";
  for (const std::string& host : request.listed) {
    if (!partition.members->contains(host)) {
      return absl::StrCat("the node ", Quoted(host), " is not in the partition");
    }
  }
  return "";
}

NodesFit FitNodes(const Request& request, const Partition& partition, absl::string_view only) {
  const Request ruled = UnderMemoryRules(request, partition);
  std::vector<Offer> offers = OffersOf(ruled, partition, only);
  NodesFit fit{.whole = FitWhole(ruled, partition, offers)};
  for (Offer& offer : offers) fit.flavors.push_back(std::move(offer.fit));
  return fit;
}

}  // namespace jobglot::batch
