#include "translators/core/shape.h"

#include <algorithm>
#include <array>
#include <limits>
#include <string>

#include "translators/core/quantity.h"

namespace jobglot {
namespace {

using Amount = std::optional<int64_t>;

constexpr std::array kAmountMembers = {&Amounts::millicores, &Amounts::memory_bytes,
                                       &Amounts::memory_cap_bytes, &Amounts::milligpus,
                                       &Amounts::disk_bytes};

Amount ValueOf(const absl::StatusOr<Quantity>& quantity) {
  return quantity.ok() ? Amount(quantity->value) : std::nullopt;
}

Amount UnitsIn(const std::string& text) {
  return text.empty() ? std::nullopt : ValueOf(ParseUnits(text));
}

Amount MillisIn(const std::string& text) {
  return text.empty() ? std::nullopt : ValueOf(ParseMillis(text));
}

// `amount` for each of `millis` thousandths.
int64_t ForEachOf(int64_t amount, int64_t millis) {
  if (millis % kMilli == 0) return SaturatingMultiply(amount, millis / kMilli);
  const int64_t product = SaturatingMultiply(amount, millis);
  return product == std::numeric_limits<int64_t>::max() ? product : DivideUp(product, kMilli);
}

Amount GpusOf(const v1::Resources& resources, const Shape& shape) {
  if (const Amount each = MillisIn(resources.gpus_per_task())) {
    return SaturatingMultiply(*each, shape.tasks_per_replica);
  }
  if (const Amount all = MillisIn(resources.gpus_per_group())) {
    const int64_t whole = DivideUp(DivideUp(*all, kMilli), std::max<int64_t>(shape.replicas, 1));
    return SaturatingMultiply(whole, kMilli);
  }
  return MillisIn(resources.gpus());
}

Amount CpusOf(const v1::Container& container, const Shape& shape, Amount milligpus) {
  const v1::Resources& resources = container.resources();
  if (const Amount each = MillisIn(resources.cpu_per_task())) {
    return SaturatingMultiply(*each, shape.tasks_per_replica);
  }
  if (const Amount each = MillisIn(resources.cpu_per_gpu()); each && milligpus) {
    return ForEachOf(*each, *milligpus);
  }
  return MillisIn(resources.cpu().empty() ? container.limits().cpu() : resources.cpu());
}

Amount MemoryOf(const v1::Resources& resources, const Shape& shape, const Amounts& amounts) {
  if (const Amount each = UnitsIn(resources.memory_per_cpu())) {
    return ForEachOf(*each, amounts.millicores.value_or(shape.tasks_per_replica * kMilli));
  }
  if (const Amount each = UnitsIn(resources.memory_per_gpu()); each && amounts.milligpus) {
    return ForEachOf(*each, *amounts.milligpus);
  }
  return UnitsIn(resources.memory());
}

template <typename Combine>
void Fold(Amounts& into, const Amounts& other, Combine combine) {
  for (const auto member : kAmountMembers) {
    if (other.*member) into.*member = combine((into.*member).value_or(0), *(other.*member));
  }
}

int64_t Larger(int64_t a, int64_t b) { return std::max(a, b); }

}  // namespace

Shape ShapeOf(const v1::TaskGroup& group) {
  Shape shape;
  const bool has_share = group.tasks_per_replica() > 0;
  if (group.has_replicas()) {
    shape.replicas = group.replicas();
  } else if (group.tasks() > 0 && has_share) {
    shape.replicas = DivideUp(group.tasks(), group.tasks_per_replica());
  }
  if (has_share) {
    shape.tasks_per_replica = group.tasks_per_replica();
  } else if (group.tasks() > 0) {
    shape.tasks_per_replica = DivideUp(group.tasks(), std::max<int64_t>(shape.replicas, 1));
  }
  shape.tasks = group.tasks() > 0 ? group.tasks() : shape.replicas * shape.tasks_per_replica;
  return shape;
}

Amounts AmountsOf(const v1::Container& container, const Shape& shape) {
  const v1::Resources& resources = container.resources();
  Amounts amounts;
  amounts.milligpus = GpusOf(resources, shape);
  amounts.millicores = CpusOf(container, shape, amounts.milligpus);
  const Amount request = MemoryOf(resources, shape, amounts);
  const Amount limit = UnitsIn(container.limits().memory());
  amounts.memory_bytes = request ? request : limit;
  amounts.memory_cap_bytes = limit ? limit : request;
  amounts.disk_bytes =
      UnitsIn(resources.disk().empty() ? container.limits().disk() : resources.disk());
  return amounts;
}

Amounts AmountsOf(const v1::TaskGroup& group) {
  const Shape shape = ShapeOf(group);
  if (group.init_containers().empty() && group.containers_size() == 1)
    return AmountsOf(group.containers(0), shape);
  Amounts running;
  Amounts peak;
  for (const v1::Container& container : group.init_containers()) {
    Amounts during = running;
    Fold(during, AmountsOf(container, shape), SaturatingAdd);
    Fold(peak, during, Larger);
    if (container.sidecar()) running = during;
  }
  for (const v1::Container& container : group.containers()) {
    Fold(running, AmountsOf(container, shape), SaturatingAdd);
  }
  Fold(peak, running, Larger);
  return peak;
}

}  // namespace jobglot
