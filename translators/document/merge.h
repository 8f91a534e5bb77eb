// Applies native settings to a manager's document where there is no schema to merge by.
#ifndef JOBGLOT_TRANSLATORS_DOCUMENT_MERGE_H_
#define JOBGLOT_TRANSLATORS_DOCUMENT_MERGE_H_

#include <string>

#include "translators/core/report.h"
#include "translators/document/node.h"

namespace jobglot::document {

// Mappings merge by key, null deletes, and anything else replaces, which is reported below `field`.
void MergeNative(const Node& native, const std::string& field, Node& into, Report& report);

// Removes the null entries of mappings, at any depth.
void DropNulls(Node& node);

void ReportOverride(const std::string& field, Report& report);

}  // namespace jobglot::document

#endif  // JOBGLOT_TRANSLATORS_DOCUMENT_MERGE_H_
