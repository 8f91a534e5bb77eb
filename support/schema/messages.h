// Describes the messages of the protos to editors and to generators of clients.
#ifndef JOBGLOT_SUPPORT_SCHEMA_MESSAGES_H_
#define JOBGLOT_SUPPORT_SCHEMA_MESSAGES_H_

#include "translators/document/node.h"

namespace jobglot::schema {

// JSON Schema for a job file, with the spellings that its reader takes.
document::Node OfJobFile();

// An OpenAPI document for the service's methods, as JSON over HTTP.
document::Node OfService();

}  // namespace jobglot::schema

#endif  // JOBGLOT_SUPPORT_SCHEMA_MESSAGES_H_
