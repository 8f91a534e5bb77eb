#include "tests/translators/kube/kueue/helpers.h"

#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "gtest/gtest.h"
#include "tests/support/testing.h"
#include "translators/config/load.h"

namespace jobglot::kueue {
namespace {

absl::string_view StateName(v1::AdmissionState state) {
  return absl::StripPrefix(v1::AdmissionState_Name(state), "ADMISSION_STATE_");
}

}  // namespace

std::string Object(absl::string_view kind, absl::string_view name, absl::string_view spec,
                   absl::string_view version) {
  return absl::StrCat("---\n{apiVersion: kueue.x-k8s.io/", version, ", kind: ", kind,
                      ", metadata: {name: ", name, "}, spec: {", spec, "}}\n");
}

std::string NamespaceObject(absl::string_view name, absl::string_view labels) {
  return absl::StrCat("---\n{apiVersion: v1, kind: Namespace, metadata: {name: ", name,
                      ", labels: {", labels, "}}}\n");
}

std::string QueueWith(absl::string_view spec) {
  return Object("LocalQueue", "q", "clusterQueue: cq") +
         Object("ClusterQueue", "cq", absl::StrCat("namespaceSelector: {}, ", spec));
}

std::string Group(absl::string_view resource, absl::string_view flavors) {
  std::vector<std::string> entries;
  for (const absl::string_view flavor : absl::StrSplit(flavors, "; ")) {
    const std::pair<std::string, std::string> parts =
        absl::StrSplit(flavor, absl::MaxSplits(' ', 1));
    entries.push_back(absl::StrCat("{name: ", parts.first, ", resources: [{name: ", resource,
                                   ", nominalQuota: ", parts.second, "}]}"));
  }
  return absl::StrCat("{coveredResources: [", resource, "], flavors: [",
                      absl::StrJoin(entries, ", "), "]}");
}

std::string Cpus(absl::string_view flavors) {
  return absl::StrCat("resourceGroups: [", Group("cpu", flavors), "]");
}

Engine EngineFor(const std::string& cluster) {
  const auto catalog = config::LoadCatalog({{"cluster.yaml", cluster}});
  EXPECT_TRUE(catalog.ok()) << catalog.status();
  return Engine(catalog.value_or(BuiltinCatalog()));
}

v1::TranslateResponse Translated(const std::string& cluster, absl::string_view job,
                                 const std::string& target) {
  v1::TranslateRequest request;
  *request.mutable_job() = testing::JobOf(absl::StrCat("{name: j, ", job, "}"));
  request.set_target(target);
  request.set_image("busybox");
  const Engine engine = EngineFor(cluster);
  v1::TranslateResponse response;
  const bool translated = engine.Translate(request, response).ok();

  v1::ValidateRequest question;
  *question.mutable_job() = request.job();
  question.set_image(request.image());
  question.add_targets()->set_format(target);
  v1::ValidateResponse answer;
  EXPECT_EQ(engine.Validate(question, answer), absl::OkStatus());
  EXPECT_EQ(answer.valid(), translated);
  EXPECT_EQ(answer.verdicts().at(0).admissions_size(), response.admissions_size());
  return response;
}

std::string Summary(const v1::TranslateResponse& response) {
  std::vector<std::string> words;
  for (const v1::Admission& admission : response.admissions()) {
    words.emplace_back(StateName(admission.state()));
    for (const v1::FlavorFit& fit : admission.flavors()) {
      words.push_back(absl::StrCat(fit.group(), fit.group().empty() ? "" : "/", fit.name(), ":",
                                   StateName(fit.state())));
      EXPECT_EQ(fit.reason().empty(), fit.state() == v1::ADMISSION_STATE_FITS);
    }
  }
  for (const v1::Diagnostic& each : response.diagnostics()) {
    if (each.severity() != v1::SEVERITY_INFO) words.push_back(each.code());
  }
  return absl::StrJoin(words, " ");
}

}  // namespace jobglot::kueue
