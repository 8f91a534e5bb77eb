#include <memory>
#include <set>
#include <string>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "tests/fuzz/checks/checks.h"
#include "tests/fuzz/checks/examiner.h"
#include "translators/config/configuration.h"
#include "translators/core/encoding.h"
#include "translators/document/parse.h"

namespace jobglot::fuzz {
namespace {

// Between them, they call on each part of a profile.
constexpr absl::string_view kContainerJob = R"(
name: train
interruptible: true
time_limit: 1h
data: {inputs: [{uri: "s3://bucket/in"}]}
groups:
  - volumes: [{name: store, claim: {name: datasets}}]
    containers:
      - image: example.com/app:1
        command: [train]
        mounts: [{volume: store, path: /data}]
        resources: {cpu: 2, memory: 1Gi, gpus: 1, gpu_models: [a100]}
)";
constexpr absl::string_view kScriptJob = R"(#!/bin/bash
#SBATCH --nodes=2 --exclusive --mem=0
module load pytorch
ls /scratch
)";

config::Source SourceOf(absl::string_view input) {
  Report report;
  if (absl::StrContains(input, "ConfigMap") && IsUtf8(input)) {
    const auto documents = document::Parse(input, Limits(), report);
    if (documents.ok() && !documents->empty() && documents->front().TextAt("kind") == "ConfigMap")
      return config::SourceOfConfigMap(documents->front());
  }
  return config::SourceOfFile({"site.yaml", std::string(input)});
}

void UseProfile(const Engine& engine, const std::string& profile, Faults& faults) {
  v1::ListQueuesRequest listing;
  listing.set_profile(profile);
  v1::ListQueuesResponse listed;
  if (const absl::Status status = engine.ListQueues(listing, listed); !status.ok())
    faults.push_back(
        {"the queues of a profile that is served cannot be listed", status.ToString()});
  CheckStrings(listed, faults);
  if (profile.empty() && listed.queues().empty()) return;

  Examiner examiner(engine, faults);
  for (const absl::string_view text : {kContainerJob, kScriptJob}) {
    v1::Document source;
    source.set_content(std::string(text));
    v1::TranslateRequest request;
    request.set_profile(profile);
    *request.mutable_job() = examiner.Read(source).jobs().at(0);
    if (!listed.queues().empty()) {
      const v1::Queue& queue = text == kScriptJob ? listed.queues(0) : *listed.queues().rbegin();
      request.mutable_job()->set_queue(queue.name());
      request.mutable_job()->set_namespace_(queue.namespace_());
    }
    for (const auto& backend : engine.catalog().backends.all()) {
      if (backend->traits.is_neutral()) request.set_source_profile(profile);
      examiner.WriteAndRead(request, backend->traits);
      request.clear_source_profile();
    }
  }
}

}  // namespace

Faults CheckConfig(absl::string_view input) {
  Faults faults;
  const auto source = std::make_shared<const config::Source>(SourceOf(input));
  const config::Configuration configuration =
      config::Configuration({.allowed_variables = {"*"},
                             .allowed_endpoints = {"*.{namespace}.svc:*"},
                             .environment = [](const std::string& name) { return name; }})
          .With({source});
  for (const v1::ConfigSource& status : configuration.statuses()) CheckStrings(status, faults);

  // It is given no way to connect, so no endpoint of the input is ever dialled.
  const Engine engine(configuration.MakeCatalog());
  std::set<std::string> profiles;
  for (const auto& [name, profile] : engine.catalog().profiles) profiles.insert(name);
  UseProfile(engine, "", faults);
  // The last is the likeliest to extend others.
  if (!profiles.empty()) UseProfile(engine, *profiles.rbegin(), faults);
  return faults;
}

}  // namespace jobglot::fuzz
