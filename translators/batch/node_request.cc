#include "translators/batch/node_request.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "translators/batch/header/values.h"
#include "translators/batch/site/cluster.h"
#include "translators/batch/site/demand.h"
#include "translators/batch/site/other_resources.h"
#include "translators/batch/site/request.h"
#include "translators/core/codes.h"
#include "translators/core/job_fields.h"
#include "translators/core/job_lists.h"
#include "translators/core/profile.h"
#include "translators/core/quantity.h"
#include "translators/core/report.h"
#include "translators/core/shape.h"
#include "translators/core/source_map.h"

namespace jobglot::batch {
namespace {

// Only a script that runs once can make use of tasks wherever they are.
bool Spreads(const v1::Job& job, const v1::TaskGroup& group, const v1::Resources& wants,
             absl::string_view manager, bool is_own) {
  return job.written_for() == manager && group.tasks() > 1 && !group.has_replicas() &&
         !group.has_tasks_per_replica() && wants.cpu().empty() && wants.gpus_per_group().empty() &&
         (is_own || wants.gpus().empty());
}

void ReportSize(const v1::TaskGroup& group, int index, bool is_own, const NodeRequest& request,
                Report& report) {
  if (group.has_replicas() && group.replicas() == 0) {
    report.Add(
        {Code::kBehaviorDiffers, group.auxiliary() ? v1::IMPACT_HANDLING : v1::IMPACT_RESULT},
        JoinPath(GroupField(index), "replicas"),
        "a batch job has no empty groups, so this one gets a node", "remove the group");
  }
  for (const char* name : FieldsSetIn(group, {"min_replicas", "max_replicas"})) {
    report.Add(Code::kFieldDropped, JoinPath(GroupField(index), name),
               "the job gets a fixed number of nodes",
               "set replicas to the number that the job should have");
  }
  if (is_own || request.spreads) return;
  for (const char* name : FieldsSetIn(group, {"tasks", "tasks_per_replica"})) {
    report.Add(Code::kConverted, JoinPath(GroupField(index), name),
               name == absl::string_view("tasks")
                   ? "the tasks are shared out over the nodes"
                   : absl::StrCat("each node gets room for ", request.tasks_per_node, " tasks"));
  }
}

void NameGpuModel(const v1::Resources& wants, const Profile* profile, NodeRequest& request,
                  Report& report) {
  if (wants.gpu_models().empty()) return;
  const std::string field = request.Field("gpu_models");
  request.gpu_model = wants.gpu_models(0);
  if (wants.gpu_models_size() > 1) {
    report.Add(Code::kBehaviorDiffers, field,
               absl::StrCat("only ", Quoted(request.gpu_model), " will do"), "name one model");
  }
  const GpuModelNames* names = FindGpuModel(profile, request.gpu_model);
  if (names == nullptr || (names->type.empty() && names->feature.empty())) return;
  request.gpu_model = names->feature.empty() ? names->type : "";
  if (!names->feature.empty() && !absl::c_linear_search(request.features, names->feature))
    request.features.push_back(names->feature);
  report.Add(Code::kRenamed, field,
             absl::StrCat("the GPU model gets the site's name", ByProfile(*profile)));
}

void AddAmounts(const v1::Resources& wants, const Shape& shape, bool is_own, NodeRequest& request,
                Report& report) {
  v1::Container holder;
  *holder.mutable_resources() = wants;
  const Amounts amounts = AmountsOf(holder, shape);
  // The amount, rounded up to a multiple of `unit`.
  const auto whole = [&](absl::string_view name, std::optional<int64_t> amount, int64_t unit) {
    if (amount.value_or(0) % unit != 0 && !is_own)
      report.Add(Code::kValueRounded, request.Field(name),
                 "this is rounded up to the manager's next whole unit");
    return DivideUp(amount.value_or(0), unit);
  };
  if (!FieldsSetIn(wants, {"cpu", "cpu_per_task", "cpu_per_gpu"}).empty())
    request.cpus = std::max<int64_t>(whole("cpu", amounts.millicores, kMilli), 1);
  if (request.cpus > 0 && request.cpus < request.tasks_per_node && !is_own)
    report.Add(Code::kValueRounded, request.Field("cpu"),
               "this is raised to one CPU for each task");
  request.gpus = whole("gpus", amounts.milligpus, kMilli);
  const int64_t unit = is_own ? 1 : kMebibyte;
  request.memory = SaturatingMultiply(whole("memory", amounts.memory_cap_bytes, unit), unit);
  request.disk = SaturatingMultiply(whole("disk", amounts.disk_bytes, unit), unit);
  if (is_own) return;
  for (const char* name :
       FieldsSetIn(wants, {"cpu_per_task", "cpu_per_gpu", "memory_per_cpu", "memory_per_gpu",
                           "gpus_per_task", "gpus_per_group"})) {
    report.Add(Code::kConverted, request.Field(name),
               "this is asked for in the manager's own terms");
  }
  if (wants.memory_is_limit())
    report.Add(Code::kConverted, request.Field("memory_is_limit"),
               "the site decides whether a job may use more memory than it asks for");
}

}  // namespace

NodeRequest NodeRequestOf(const v1::Job& job, int index, const Destination& to, bool is_own,
                          Report& report) {
  const v1::TaskGroup& group = job.groups(index);
  Report unheard(/*capacity=*/0);
  const Demand demand = DemandOf(job, index, to.title,
                                 is_own && !group.containers(0).has_limits() ? unheard : report);
  const v1::Resources& wants = demand.resources;
  NodeRequest request = {.spreads = Spreads(job, group, wants, to.manager, is_own),
                         .resources_field = demand.field};
  const Shape shape = request.spreads ? Shape() : ShapeOf(group);
  request.nodes = request.spreads ? group.tasks() : std::max<int64_t>(shape.replicas, 1);
  request.tasks_per_node = shape.tasks_per_replica;
  ReportSize(group, index, is_own, request, report);
  AddAmounts(wants, shape, is_own, request, report);
  request.other = GresFor(job, index, demand, to, /*may_have_any=*/false, report);
  if (!request.other.empty())
    report.Add(Code::kConverted, request.Field("other"),
               "these are asked for as resources that the site has defined");
  request.exclusive = group.placement().exclusive() || wants.whole_node_memory();
  if (wants.whole_node_memory())
    report.Add(Code::kConverted, request.Field("whole_node_memory"),
               "the job asks for whole nodes");
  for (int i = 0; i < group.placement().features_size(); ++i) {
    const std::string& feature = request.features.emplace_back(group.placement().features(i));
    if (IsPlainName(feature) && !absl::StrContains(feature, '=') &&
        !absl::StrContains(feature, '+'))
      continue;
    report.Add(Code::kInvalidValue,
               JoinPath(JoinPath(GroupField(index), "placement"), "features", i),
               absl::StrCat(Quoted(feature), " cannot be a feature's name on ", to.title),
               absl::StrCat("put an expression under native_configs.", to.manager));
  }
  NameGpuModel(wants, to.profile, request, report);
  return request;
}

NodeRequest UniformRequest(absl::Span<const NodeRequest> groups, Report& report) {
  NodeRequest all = groups.front();
  for (const NodeRequest& group : groups.subspan(1)) {
    all.spreads = false;
    all.nodes += group.nodes;
    for (const auto amount : {&NodeRequest::tasks_per_node, &NodeRequest::cpus,
                              &NodeRequest::memory, &NodeRequest::gpus, &NodeRequest::disk})
      all.*amount = std::max(all.*amount, group.*amount);
    for (const auto& [name, count] : group.other)
      all.other[name] = std::max(all.other[name], count);
    for (const std::string& feature : group.features) {
      if (!absl::c_linear_search(all.features, feature)) all.features.push_back(feature);
    }
    all.exclusive |= group.exclusive;
  }
  for (size_t i = 0; groups.size() > 1 && i < groups.size(); ++i) {
    report.Add(Code::kConverted, groups[i].resources_field,
               "all nodes of the job get what the largest group asks for");
  }
  return all;
}

Request RequestOf(const NodeRequest& nodes) {
  Request request;
  request.tasks = SaturatingMultiply(nodes.nodes, nodes.tasks_per_node);
  request.total_cpus = SaturatingMultiply(nodes.nodes, nodes.slots());
  request.exclusive = nodes.exclusive;
  request.tmp = DivideUp(nodes.disk, kMebibyte);
  const int64_t megabytes = DivideUp(nodes.memory, kMebibyte);
  if (nodes.spreads) {
    request.cpus_per_task = nodes.slots();
    request.memory_per_cpu = DivideUp(megabytes, nodes.slots());
  } else {
    request.min_nodes = request.max_nodes = nodes.nodes;
    request.tasks_per_node = nodes.tasks_per_node;
    request.cpus_per_node = nodes.slots();
    if (megabytes > 0) request.memory = megabytes;
  }
  if (nodes.gpus > 0)
    request.gres_per_node.push_back({std::string(kGpuGres), nodes.gpu_model, nodes.gpus});
  for (const std::string& feature : nodes.features) request.constraint.push_back({false, feature});
  return request;
}

}  // namespace jobglot::batch
