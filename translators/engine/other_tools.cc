#include "translators/engine/other_tools.h"

#include <array>
#include <string>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace jobglot {
namespace {

struct OtherFile {
  absl::string_view what;
  // Top-level keys, with spaces between them. The file has one of the first set and one of the
  // second.
  absl::string_view keys;
  absl::string_view further_keys;
  absl::string_view hint;
};

constexpr absl::string_view kRewriteHint =
    "state its image, command and resources in a job file, or add a plugin for its format";

constexpr auto kOtherFiles = std::to_array<OtherFile>({
    {"a SkyPilot task", "run setup", "run resources envs file_mounts workdir num_nodes",
     "state its run and resources in a job file; the format skyshift is another program's"},
    {"a Docker Compose file", "services", "services", kRewriteHint},
    {"a GitHub Actions workflow", "jobs", "on true", kRewriteHint},
    {"a Nomad job", "Job TaskGroups", "Job Datacenters", kRewriteHint},
    {"an AWS Batch job definition", "jobDefinitionName", "type", kRewriteHint},
    {"a Google Batch job", "taskGroups", "taskGroups", kRewriteHint},
    {"an Azure ML job", "$schema", "compute", kRewriteHint},
    {"a CWL document", "cwlVersion", "class", kRewriteHint},
    {"a Ray cluster launcher's file", "cluster_name", "provider",
     "give the job's own request or RayJob"},
    {"a conda environment", "dependencies", "channels", "give the job that uses it"},
    {"a Jupyter notebook", "nbformat", "cells", "give a job that runs it"},
    {"a Helm chart's Chart.yaml", "apiVersion", "version",
     "render the chart first: helm template NAME CHART | jobglot convert - --to FORMAT"},
    {"a kustomization", "resources bases",
     "apiVersion bases patches images namePrefix configMapGenerator",
     "render it first: kustomize build FOLDER | jobglot convert - --to FORMAT"},
    {"Jobglot's configuration", "profiles backends", "profiles backends",
     "give it with --config, beside the job's file"},
});

bool HasOneOf(const Sample::Object& object, absl::string_view keys) {
  return absl::c_any_of(absl::StrSplit(keys, ' '), [&](absl::string_view key) {
    return absl::c_linear_search(object.keys, key);
  });
}

}  // namespace

bool RefuseOtherToolsFile(const Sample& sample, Report& report) {
  for (const Sample::Object& object : sample.objects) {
    // These show a file that was meant for one of the backends.
    if (HasOneOf(object, "groups entrypoint spec")) return false;
  }
  for (const OtherFile& other : kOtherFiles) {
    const bool matches = absl::c_any_of(sample.objects, [&](const Sample::Object& object) {
      const bool has_other_kind = !object.kind.empty() && object.kind != "Kustomization";
      return !has_other_kind && HasOneOf(object, other.keys) &&
             HasOneOf(object, other.further_keys);
    });
    if (!matches) continue;
    report.AddAt(Code::kUnknownFormat, {},
                 absl::StrCat("this looks like ", other.what, ", which is not read as a job"),
                 std::string(other.hint));
    return true;
  }
  return false;
}

}  // namespace jobglot
