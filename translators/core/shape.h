// How large a group is, worked out from the several ways in which a Job can state it.
// For jobs that have passed CheckJob; an amount that does not parse counts as unset.
#ifndef JOBGLOT_TRANSLATORS_CORE_SHAPE_H_
#define JOBGLOT_TRANSLATORS_CORE_SHAPE_H_

#include <cstdint>
#include <optional>

#include "jobglot/v1/job.pb.h"

namespace jobglot {

struct Shape {
  int64_t replicas = 1;
  // On the fullest replica.
  int64_t tasks_per_replica = 1;
  int64_t tasks = 1;
};

Shape ShapeOf(const v1::TaskGroup& group);

// For one replica.
struct Amounts {
  std::optional<int64_t> millicores;
  std::optional<int64_t> memory_bytes;
  // The limit, or the request where there is none: what a manager that caps memory must grant.
  std::optional<int64_t> memory_cap_bytes;
  std::optional<int64_t> milligpus;
  std::optional<int64_t> disk_bytes;
};

// What is reserved for a container. A limit stands in for a missing request, and amounts per task,
// CPU or GPU are multiplied out, with one CPU for each task if none is stated.
Amounts AmountsOf(const v1::Container& container, const Shape& shape);

// What a whole replica needs: the main containers and sidecars together, or an init container with
// the sidecars before it if that is more.
Amounts AmountsOf(const v1::TaskGroup& group);

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_CORE_SHAPE_H_
