#include "runtime/slurm/placement.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "runtime/job/state.h"
#include "runtime/slurm/layout.h"

namespace jobglot::run::slurm {
namespace {

constexpr char kTooManyCpus[] = "More processors requested than permitted";
constexpr char kTooMuchMemory[] = "Memory required by task is not available";
constexpr char kTooFewGpus[] = "Insufficient GRES available in allocation";
constexpr char kBadTaskCount[] = "Task count specification invalid";
// Slurm's default for MaxTasksPerNode. A node with more CPUs may have a task on each.
constexpr int64_t kMostTasksOnNode = 512;

int64_t DivideUp(int64_t a, int64_t b) { return (a + b - 1) / b; }

class Placer {
 public:
  Placer(const JobState& job, const Request& request, bool on_idle_job, int cursor)
      : job_(job),
        request_(request),
        step_(request),
        on_idle_job_(on_idle_job),
        size_(job.nodes.size()),
        cursor_(cursor),
        cpus_per_task_(std::max<int64_t>(request.cpus_per_task, 1)),
        usable_(size_),
        state_(size_) {}

  const char* Place(const std::vector<int>& taken, Placement& placement) {
    SurveyNodes();
    for (const int node : taken) state_[node] = kUnusable;
    if (!TakeRequiredNodes()) return obstacle_;
    KeepNodesWithGpus();
    if (!CountCpus() || !PickNodes()) return obstacle_;
    std::vector<int> room;
    int64_t most_tasks = 0;
    for (int node = 0; node < size_; ++node) {
      if (state_[node] != kPicked) continue;
      placement.nodes.push_back(node);
      int64_t tasks = std::max<int64_t>(usable_[node] / cpus_per_task_, 1);
      // Slurm multiplies by the CPUs here, so that --ntasks-per-node is a loose bound with -c.
      if (step_.tasks_per_node > 0) tasks = std::min(tasks, step_.tasks_per_node * cpus_per_task_);
      room.push_back(tasks);
      most_tasks += std::max(kMostTasksOnNode, job_.nodes[node].total.cpus);
    }
    if (step_.launcher) step_.tasks = room.size();
    if (step_.tasks > most_tasks || step_.tasks < std::ssize(room)) return kBadTaskCount;
    LayOutTasks(request_, step_.tasks, room, placement);
    // A step that needs as many CPUs as the job has gets them all, however its tasks lie.
    step_.whole |= cpus_ == cpus_of_group_;
    return Allot(placement);
  }

 private:
  enum State : uint8_t { kUnusable, kCandidate, kPicked };

  const Resources& Free(int node) const {
    return on_idle_job_ || step_.overlap ? job_.nodes[node].total : job_.nodes[node].free;
  }
  int FreeGpus(int node) const { return std::popcount(Free(node).gpus); }
  bool Idle(int node) const { return on_idle_job_ || job_.nodes[node].steps == 0; }

  // Steps go round the nodes, each from where the one before it stopped.
  int InTurn(int position) const { return (cursor_ + position) % size_; }
  int Count(State state) const { return std::count(state_.begin(), state_.end(), state); }
  int64_t PickedCpus() const {
    int64_t cpus = 0;
    for (int node = 0; node < size_; ++node) cpus += state_[node] == kPicked ? usable_[node] : 0;
    return cpus;
  }
  bool Refuse(const char* obstacle) {
    obstacle_ = obstacle;
    return false;
  }

  // The CPUs of a node for which the step would also find memory and GPUs there.
  int64_t UsableCpus(int node) {
    const Resources& free = Free(node);
    const Resources& total = job_.nodes[node].total;
    int64_t cpus = step_.whole && free.cpus < total.cpus ? 0 : free.cpus;
    const auto limit = [&](int64_t most, const char* obstacle) {
      if (most >= cpus) return;
      cpus = most;
      if (most < cpus_per_task_) obstacle_ = obstacle;
    };
    const int64_t least_gpus = std::max({step_.gpus_per_node, step_.gpus_per_task,
                                         step_.max_nodes == 1 ? step_.gpus : 0, int64_t{1}});
    if (total.memory_mb > 0) {
      if (step_.memory_per_cpu > 0) limit(free.memory_mb / step_.memory_per_cpu, kTooMuchMemory);
      const int64_t for_gpus = step_.WantsGpus() ? step_.memory_per_gpu * least_gpus : 0;
      if (step_.memory_per_node + for_gpus > free.memory_mb) limit(0, kTooMuchMemory);
    }
    if (!step_.WantsGpus()) return cpus;
    const int64_t gpus = FreeGpus(node);
    if (gpus < least_gpus) {
      limit(0, kBadGpus);
    } else if (step_.cpus_per_gpu > 0) {
      limit(gpus * step_.cpus_per_gpu, kBadGpus);
    } else if (step_.gpus_per_task > 0) {
      limit(DivideUp(gpus, step_.gpus_per_task) * cpus_per_task_, kBadGpus);
    }
    return cpus;
  }

  void SurveyNodes() {
    const bool only_cpus = !step_.WantsGpus() && step_.memory_per_node + step_.memory_per_cpu == 0;
    const int64_t least_cpus = step_.overcommit && only_cpus ? 1 : cpus_per_task_;
    int position = 0;
    for (int node = 0; node < size_; ++node) {
      if (job_.nodes[node].group != step_.group) continue;
      const int64_t cpus = job_.nodes[node].total.cpus;
      cpus_of_every_node_ = position == 0 || cpus == cpus_of_every_node_ ? cpus : 0;
      cpus_of_group_ += cpus;
      if (position++ < step_.skipped_nodes) continue;
      usable_[node] = UsableCpus(node);
      if (usable_[node] >= least_cpus) state_[node] = kCandidate;
    }
    for (const int node : request_.excluded) state_[node] = kUnusable;
  }

  bool TakeRequiredNodes() {
    if (request_.required.empty()) return true;
    for (const int node : request_.required) {
      if (state_[node] == kUnusable) return false;
      state_[node] = kPicked;
    }
    const int named = Count(kPicked);
    if (named > step_.max_nodes) return Refuse(kNoSuchNodes);
    // With more names than it needs, the step chooses among them.
    if (named > step_.min_nodes) {
      for (int& state : state_) state = state == kPicked ? kCandidate : kUnusable;
    }
    return true;
  }

  // For --gpus: narrows the candidates to the first that have enough between them, and prefers
  // those that have their even share.
  void KeepNodesWithGpus() {
    if (step_.gpus == 0) return;
    std::vector<int> kept(size_);
    int64_t lacking = step_.gpus;
    int64_t nodes = 0;
    const int64_t share = DivideUp(step_.gpus, step_.min_nodes);
    for (int least = std::min<int64_t>(share, kMostGpusOnNode); least > 0; --least) {
      for (int position = 0; position < size_; ++position) {
        const int node = InTurn(position);
        if (state_[node] != kCandidate || kept[node] != 0 || FreeGpus(node) < least) continue;
        kept[node] = 1;
        lacking -= FreeGpus(node);
        if (++nodes < step_.min_nodes || lacking > 0) continue;
        for (int each = 0; each < size_; ++each) {
          if (state_[each] == kCandidate && kept[each] == 0) state_[each] = kUnusable;
        }
        return;
      }
    }
  }

  // Works out the CPUs that the step needs in all, and the tasks and nodes that follow from them.
  bool CountCpus() {
    if (step_.tasks == 0) {
      int64_t nodes = 0;
      for (int node = 0; node < size_ && nodes < step_.max_nodes; ++node) {
        if (state_[node] == kUnusable || !(step_.overlap || Idle(node))) continue;
        step_.tasks += job_.nodes[node].total.cpus / cpus_per_task_;
        ++nodes;
      }
      if (nodes < step_.min_nodes) return false;
    }
    if (step_.overcommit) return true;
    cpus_ = step_.tasks * cpus_per_task_;
    if (step_.cpus_per_gpu > 0) {
      if (!step_.WantsGpus()) return Refuse(kBadGpus);
      const int64_t gpus = std::max(
          {step_.gpus, step_.gpus_per_node * step_.min_nodes, step_.gpus_per_task * step_.tasks});
      cpus_ = std::min<int64_t>(gpus, INT32_MAX) * step_.cpus_per_gpu;
    }
    if (cpus_of_every_node_ == 0) return true;
    step_.min_nodes = std::max(step_.min_nodes, DivideUp(cpus_, cpus_of_every_node_));
    if (step_.pack) step_.max_nodes = step_.min_nodes;
    return step_.min_nodes <= step_.max_nodes || Refuse(kTooManyCpus);
  }

  // Picks as many nodes as the step may have, if those have its CPUs. It takes nodes that have an
  // even share of them in turn, and then the largest of the rest.
  bool PickFrom(bool only_idle) {
    std::vector<int> candidates;
    for (int position = 0; position < size_; ++position) {
      const int node = InTurn(position);
      if (state_[node] == kCandidate && (!only_idle || Idle(node))) candidates.push_back(node);
    }
    const int picked = Count(kPicked);
    if (picked + std::ssize(candidates) < step_.min_nodes) return false;
    int64_t wanted = std::min<int64_t>(step_.max_nodes - picked, candidates.size());
    for (int64_t least = DivideUp(std::max<int64_t>(cpus_ - PickedCpus(), 1), wanted);
         wanted > 0;) {
      int next_largest = 0;
      for (const int node : candidates) {
        if (state_[node] != kCandidate) continue;
        if (usable_[node] >= least && wanted > 0) {
          state_[node] = kPicked;
          --wanted;
        } else {
          next_largest = std::max(next_largest, usable_[node]);
        }
      }
      least = next_largest;
    }
    if (PickedCpus() >= cpus_) return true;
    for (const int node : candidates) state_[node] = kCandidate;
    return false;
  }

  bool PickNodes() {
    if (Count(kPicked) < step_.min_nodes) {
      return (step_.skipped_nodes == 0 && PickFrom(true)) || PickFrom(false);
    }
    for (int node = 0; node < size_ && PickedCpus() < cpus_; ++node) {
      if (state_[node] == kCandidate && Count(kPicked) < step_.max_nodes) state_[node] = kPicked;
    }
    return PickedCpus() >= cpus_;
  }

  // The GPUs that a node gives, after `given` on the nodes before it and with `nodes_after` to go.
  int64_t GpusOn(int node, int64_t tasks, int64_t given, int64_t nodes_after) const {
    if (step_.launcher) return FreeGpus(node);
    if (step_.gpus_per_node > 0) return step_.gpus_per_node;
    if (step_.gpus_per_task > 0) return step_.gpus_per_task * tasks;
    if (step_.tasks_per_gpu > 0) return tasks / step_.tasks_per_gpu;
    const int64_t left = step_.gpus - given;
    if (nodes_after == 0 || left == 0) return left;
    const int64_t most = left > nodes_after ? left - nodes_after : left;
    return step_.overlap ? 1 : std::min<int64_t>(most, FreeGpus(node));
  }

  const char* Allot(Placement& placement) const {
    int64_t gpus_given = 0;
    placement.resources = std::vector<Resources>(placement.nodes.size());
    for (size_t at = 0; at < placement.nodes.size(); ++at) {
      const int node = placement.nodes[at];
      const int64_t tasks = placement.task_counts[at];
      const Resources& free = Free(node);
      Resources& share = placement.resources[at];
      const int64_t gpus = GpusOn(node, tasks, gpus_given, placement.nodes.size() - at - 1);
      if (gpus > FreeGpus(node)) return kTooFewGpus;
      gpus_given += gpus;
      for (uint64_t rest = free.gpus; std::popcount(share.gpus) < gpus; rest &= rest - 1) {
        share.gpus |= rest & -rest;
      }
      share.cpus = step_.whole              ? free.cpus
                   : step_.cpus_per_gpu > 0 ? std::max(gpus * step_.cpus_per_gpu, tasks)
                                            : tasks * cpus_per_task_;
      if (share.cpus > free.cpus && !step_.overcommit) return kTooManyCpus;
      share.cpus = std::min(share.cpus, free.cpus);
      share.memory_mb =
          std::min(free.memory_mb, step_.memory_per_node + step_.memory_per_cpu * share.cpus +
                                       step_.memory_per_gpu * gpus);
    }
    return nullptr;
  }

  const JobState& job_;
  const Request& request_;
  Demand step_;  // The request's amounts, as they are worked out.
  const bool on_idle_job_;
  const int size_;
  const int cursor_;
  const int64_t cpus_per_task_;
  std::vector<int> usable_;  // For each node, its usable CPUs.
  std::vector<int> state_;   // For each node, a State.
  int64_t cpus_ = 0;         // What the step needs in all.
  int64_t cpus_of_group_ = 0;
  int64_t cpus_of_every_node_ = 0;  // Zero if the group's nodes differ.
  const char* obstacle_ = kTooManyCpus;
};

}  // namespace

const char* Place(const JobState& job, const Request& request, bool on_idle_job, int cursor,
                  const std::vector<int>& taken, Placement& placement) {
  placement.nodes.clear();
  placement.node_of_task.clear();
  return Placer(job, request, on_idle_job, cursor).Place(taken, placement);
}

bool Contains(const std::vector<int>& numbers, int number) {
  for (const int each : numbers) {
    if (each == number) return true;
  }
  return false;
}

}  // namespace jobglot::run::slurm
