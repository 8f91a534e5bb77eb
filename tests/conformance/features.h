// The entries of features.yaml, and jobs made of them.
#ifndef JOBGLOT_TESTS_CONFORMANCE_FEATURES_H_
#define JOBGLOT_TESTS_CONFORMANCE_FEATURES_H_

#include <string>
#include <vector>

#include "jobglot/v1/job.pb.h"
#include "translators/document/node.h"

namespace jobglot::testing {

struct Feature {
  std::string title;
  document::Node parts;
};

class FeatureSet {
 public:
  FeatureSet();

  const std::vector<Feature>& all() const { return features_; }

  // The base job with the features added. Lists grow, null removes, and the last scalar wins.
  v1::Job JobWith(const std::vector<const Feature*>& features) const;

 private:
  document::Node base_;
  std::vector<Feature> features_;
};

// The job with a copy of its first container as an init container.
v1::Job WithInitCopy(v1::Job job);

}  // namespace jobglot::testing

#endif  // JOBGLOT_TESTS_CONFORMANCE_FEATURES_H_
