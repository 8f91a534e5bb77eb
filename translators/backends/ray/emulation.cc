#include <array>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "translators/backends/ray/backend.h"
#include "translators/core/job_fields.h"
#include "translators/core/job_lists.h"
#include "translators/ray_job/entrypoint.h"
#include "translators/ray_job/env_vars.h"
#include "translators/ray_job/work.h"

namespace jobglot::ray {
namespace {

bool NamesRay(const v1::Container& container) {
  if (Mentions(container, "RAY_ADDRESS")) return true;
  const std::string text = ray_job::EntrypointOf(container);
  return absl::c_any_of(absl::StrSplit(text, absl::ByAnyChar(" \t\n\"';,.&|(/_")),
                        [](absl::string_view word) { return word == "ray" || word == "rllib"; });
}

void ReportMissingCluster(const v1::Container& container, ContainerId id,
                          const BackendTraits& target, Report& report) {
  const std::string field = id.Field(container.script().empty() ? "command" : "script");
  std::string hint =
      "ray.init() then starts one on that node alone: ask for what its tasks need, or describe "
      "the cluster in a RayJob";
  if (NamesRay(container)) {
    report.Add(Code::kHostDependency, field,
               absl::StrCat("the entrypoint uses Ray, and ", target.name, " runs no Ray cluster"),
               std::move(hint));
  } else if (Mentions(container, "python")) {
    report.Add(Code::kAssumed, field,
               absl::StrCat("the program runs on ", target.name, " without a Ray cluster"),
               std::move(hint));
  }
}

// Variables that Ray would expand become a wrapper.
void PackNativeVariables(v1::Job& job) {
  const auto native = job.mutable_native_configs()->find(std::string(ray_job::kRay));
  if (native == job.mutable_native_configs()->end() || job.groups_size() > 1 ||
      job.groups(0).containers_size() + job.groups(0).init_containers_size() > 1) {
    return;
  }
  auto& request = *native->second.mutable_fields();
  const auto found = request.find("runtime_env");
  if (found == request.end() || !found->second.has_struct_value()) return;
  google::protobuf::Struct& runtime_env = *found->second.mutable_struct_value();
  ray_job::PackVariables(runtime_env, *job.mutable_groups(0)->mutable_containers(0));
  if (runtime_env.fields().empty()) request.erase(found);
}

void AddThreadCounts(v1::Job& job) {
  ForEachMutableContainer(job, [&](v1::Container& container, ContainerId id) {
    if (!ray_job::TakesRaysThreadCount(container)) return;
    AppendVariable(container, ray_job::kThreadsVariable)
        .set_value(absl::StrCat(ray_job::RaysThreadCount(job.groups(id.group))));
  });
}

// What it does to a job that this key of its runtime_env is not applied.
NativeLoss LossOfRuntimeEnv(absl::string_view key) {
  static constexpr NativeLoss kNotInstalled = {v1::IMPACT_PREREQUISITE,
                                               "install these in the image, or on the nodes"};
  static constexpr auto kLosses = std::to_array<std::pair<absl::string_view, NativeLoss>>({
      {"pip", kNotInstalled},
      {"uv", kNotInstalled},
      {"conda", kNotInstalled},
      {"py_modules", kNotInstalled},
      {"java_jars", kNotInstalled},
      {"working_dir",
       {v1::IMPACT_PREREQUISITE,
        "put the files in the image or on a shared file system, and set working_directory"}},
      {"container", {v1::IMPACT_PREREQUISITE, "name the image in image_uri"}},
      {"py_executable", {v1::IMPACT_PREREQUISITE, "start that interpreter in the entrypoint"}},
      {"env_vars", {v1::IMPACT_RESULT, "set these variables in the container's env"}},
      {"worker_process_setup_hook", {v1::IMPACT_RESULT, "pass it to ray.init() in the program"}},
      {"config", {v1::IMPACT_NONE, "it only steers how Ray sets up the environment: remove it"}},
      {"excludes", {v1::IMPACT_NONE, "without working_dir there is nothing to exclude: remove it"}},
      {"nsight", {v1::IMPACT_HANDLING}},
      {"_nsight", {v1::IMPACT_HANDLING}},
      {"_rocprof_sys", {v1::IMPACT_HANDLING}},
  });
  for (const auto& [name, loss] : kLosses) {
    if (name == key) return loss;
  }
  // The keys of Ray's plugins bring software or files too.
  return {v1::IMPACT_PREREQUISITE};
}

}  // namespace

void PackEnvironment(v1::Job& job, const BackendTraits& target, const Context& /*context*/,
                     Report& report) {
  if (target.Includes(ray_job::kRay)) return;
  ForEachContainer(job, [&](const v1::Container& container, ContainerId id) {
    ReportMissingCluster(container, id, target, report);
  });
  AddThreadCounts(job);
  PackNativeVariables(job);
}

NativeLoss LossOfNative(absl::string_view key, const Context& /*context*/) {
  if (absl::ConsumePrefix(&key, "runtime_env.")) return LossOfRuntimeEnv(key);
  return {.hint = key == "entrypoint_label_selector" ? "choose the nodes with placement" : ""};
}

}  // namespace jobglot::ray
