#include "tests/conformance/features.h"

#include "gtest/gtest.h"
#include "tests/support/testing.h"
#include "translators/document/bind.h"

namespace jobglot::testing {
namespace {

using document::Node;

void AddTo(Node& target, const Node* part) {
  if (part == nullptr) return;
  for (const Node& entry : part->children()) {
    Node& present = target.At(entry.key());
    if (present.is_map() && entry.is_map()) {
      AddTo(present, &entry);
    } else if (present.is_list() && entry.is_list()) {
      for (const Node& item : entry.children()) present.Append(item);
    } else {
      target.Set(entry.key(), entry);
    }
  }
}

}  // namespace

FeatureSet::FeatureSet() {
  Node file = ParseOne(ReadFile("tests/conformance/features.yaml"));
  base_ = file.At("base");
  for (const Node& entry : file.At("features").children())
    features_.push_back({entry.key(), entry});
}

v1::Job FeatureSet::JobWith(const std::vector<const Feature*>& features) const {
  Node tree = base_;
  for (const Feature* feature : features) {
    AddTo(tree, feature->parts.Find("job"));
    Node& group = tree.At("groups").children().front();
    AddTo(group, feature->parts.Find("group"));
    AddTo(group.At("containers").children().front(), feature->parts.Find("container"));
  }
  v1::Job job;
  Report report;
  document::Bind(tree, "", job, report);
  EXPECT_FALSE(report.has_errors()) << report.status();
  return job;
}

v1::Job WithInitCopy(v1::Job job) {
  v1::TaskGroup& group = *job.mutable_groups(0);
  v1::Container& copy = *group.add_init_containers();
  copy = group.containers(0);
  copy.set_name("first");
  copy.clear_ports();
  for (const v1::Port& port : group.containers(0).ports()) {
    v1::Port& other = *copy.add_ports();
    other = port;
    other.set_port(port.port() + 1);
    other.set_name(port.name() + "-first");
  }
  group.mutable_containers(0)->set_name("solver");
  return job;
}

}  // namespace jobglot::testing
