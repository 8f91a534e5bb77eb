// Reads and writes the ConfigMap objects that travel with a job.
#ifndef JOBGLOT_TRANSLATORS_KUBE_POD_CONFIG_MAPS_H_
#define JOBGLOT_TRANSLATORS_KUBE_POD_CONFIG_MAPS_H_

#include <string>

#include "jobglot/v1/job.pb.h"
#include "translators/core/backend.h"
#include "translators/core/report.h"
#include "translators/document/node.h"

namespace jobglot::pod {

// Adds `object` to the job's config maps. It has passed CheckObject, and stands at `path` in its
// file.
void ReadConfigMap(document::Node object, const std::string& path, ParsedJob& parsed,
                   Report& report);

document::Node WriteConfigMap(const v1::Job& job, int index, Report& report);

// What a config map is called in the output. Only one that travels with the job can be renamed.
std::string ConfigMapName(const v1::Job& job, const std::string& name);

}  // namespace jobglot::pod

#endif  // JOBGLOT_TRANSLATORS_KUBE_POD_CONFIG_MAPS_H_
