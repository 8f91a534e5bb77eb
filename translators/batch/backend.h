// Makes a Backend of a Dialect.
#ifndef JOBGLOT_TRANSLATORS_BATCH_BACKEND_H_
#define JOBGLOT_TRANSLATORS_BATCH_BACKEND_H_

#include <string>
#include <vector>

#include "jobglot/v1/job.pb.h"
#include "translators/batch/dialect.h"
#include "translators/core/backend.h"

namespace jobglot::batch {

// All but the functions for its files. The dialect must last for ever.
Backend BackendOf(const Dialect& dialect);

// For a dialect whose files are scripts with directives in their comments.
Backend ScriptBackendOf(const Dialect& dialect);

// The one document for a job.
std::vector<v1::Document> DocumentsOf(const Dialect& dialect, const v1::Job& job,
                                      std::string content);

}  // namespace jobglot::batch

#endif  // JOBGLOT_TRANSLATORS_BATCH_BACKEND_H_
