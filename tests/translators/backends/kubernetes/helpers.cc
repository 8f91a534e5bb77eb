#include "tests/translators/backends/kubernetes/helpers.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "gtest/gtest.h"
#include "tests/support/testing.h"
#include "translators/document/emit.h"
#include "translators/engine/engine.h"

namespace jobglot::kubernetes {

std::string Translated::At(absl::string_view path) const {
  const document::Node* node = documents.empty() ? nullptr : &documents.back();
  for (const absl::string_view key : absl::StrSplit(path, '.')) {
    if (node == nullptr) break;
    size_t index = 0;
    if (node->is_list() && absl::SimpleAtoi(key, &index)) {
      node = index < node->children().size() ? &node->children()[index] : nullptr;
    } else {
      node = node->Find(key);
    }
  }
  return node == nullptr ? "unset" : document::ToCompactJson(*node);
}

std::string Translated::Container(absl::string_view path) const {
  return At(absl::StrCat("spec.template.spec.containers.0.", path));
}

Translated Convert(absl::string_view text, absl::string_view target) {
  v1::TranslateRequest request;
  request.mutable_source()->set_content(std::string(text));
  request.set_target(std::string(target));
  request.set_image("image");
  v1::TranslateResponse response;
  Engine().Translate(request, response).IgnoreError();  // A failure shows in the diagnostics.
  Translated result;
  result.text = testing::Joined(response, "---\n");
  for (const v1::Document& document : response.documents()) result.names.push_back(document.name());
  if (target != "slurm") result.documents = testing::ParseAll(result.text);
  result.diagnostics = testing::Briefs(response.diagnostics());
  for (const v1::Diagnostic& each : response.diagnostics()) {
    result.impacts[each.path()] = std::max(result.impacts[each.path()], each.impact());
  }
  return result;
}

void ExpectRoundTrip(const std::string& manifest) {
  const Translated again = Convert(Convert(manifest, "jobglot").text);
  EXPECT_TRUE(again.documents == testing::ParseAll(manifest)) << manifest << "\n" << again.text;
}

std::string NeutralJob(absl::string_view job, absl::string_view group,
                       absl::string_view container) {
  return absl::StrCat("{name: j, groups: [{containers: [{", container, "}], ", group, "}], ", job,
                      "}");
}

std::string JobManifest(absl::string_view spec, absl::string_view pod,
                        absl::string_view container) {
  return absl::StrCat("{apiVersion: batch/v1, kind: Job, metadata: {name: j}, spec: {template: ",
                      "{spec: {restartPolicy: Never, containers: [{name: c, image: i, ", container,
                      "}], ", pod, "}}, ", spec, "}}");
}

}  // namespace jobglot::kubernetes
