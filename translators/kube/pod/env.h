// A container's env and envFrom.
#ifndef JOBGLOT_TRANSLATORS_KUBE_POD_ENV_H_
#define JOBGLOT_TRANSLATORS_KUBE_POD_ENV_H_

#include "jobglot/v1/job.pb.h"
#include "translators/core/job_fields.h"
#include "translators/core/report.h"
#include "translators/document/cursor.h"
#include "translators/document/node.h"
#include "translators/kube/pod/facts.h"

namespace jobglot::pod {

void ReadEnv(const document::Cursor& source, const Facts& facts, v1::Container& container);

void WriteEnv(const v1::Job& job, const v1::Container& container, ContainerId id,
              const Facts& facts, document::Node& out, Report& report);

}  // namespace jobglot::pod

#endif  // JOBGLOT_TRANSLATORS_KUBE_POD_ENV_H_
