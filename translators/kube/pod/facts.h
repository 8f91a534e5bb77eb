// Where a pod gets each v1::Fact from, such as its rank. That depends on the workload that owns it.
#ifndef JOBGLOT_TRANSLATORS_KUBE_POD_FACTS_H_
#define JOBGLOT_TRANSLATORS_KUBE_POD_FACTS_H_

#include <array>
#include <string>

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"

namespace jobglot::pod {

struct FactSource {
  // A path of the downward API. Empty: the fact is `text`.
  std::string field_path;
  // A second path with the same value. A container's spelling says which of the two it uses.
  std::string other_path;
  std::string text;
};

struct Facts {
  // The facts of a pod that runs alone. A workload with several pods replaces some of them.
  Facts() {
    (*this)[v1::FACT_RANK].text = "0";
    (*this)[v1::FACT_SIZE].text = "1";
    (*this)[v1::FACT_HOSTS].text = "localhost";
    (*this)[v1::FACT_ALL_HOSTS].text = "localhost";
    (*this)[v1::FACT_ARRAY_INDEX].text = "0";
    (*this)[v1::FACT_JOB_ID].field_path = "metadata.uid";
    (*this)[v1::FACT_REPLICA_NAME].field_path = "metadata.name";
    (*this)[v1::FACT_ADDRESS].field_path = "status.podIP";
    (*this)[v1::FACT_NODE_NAME].field_path = "spec.nodeName";
    (*this)[v1::FACT_NAMESPACE].field_path = "metadata.namespace";
  }

  FactSource& operator[](v1::Fact fact) { return sources.at(fact); }
  const FactSource& operator[](v1::Fact fact) const { return sources.at(fact); }

  std::array<FactSource, v1::Fact_ARRAYSIZE> sources;
  // The downward API's path for the workload's name, if that is known only at run time, as with a
  // generateName. kOwnerVariable is set from it, and a fact's text may hold kOwnerReference.
  std::string owner_path;
  // The workload is stored without a pod's defaults, so it matters which of them were written.
  bool keeps_defaults = false;
};

inline constexpr absl::string_view kOwnerVariable = "JOBGLOT_JOB_NAME";
inline constexpr absl::string_view kOwnerReference = "$(JOBGLOT_JOB_NAME)";

}  // namespace jobglot::pod

#endif  // JOBGLOT_TRANSLATORS_KUBE_POD_FACTS_H_
