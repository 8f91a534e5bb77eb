// Bounds a message before it is parsed: two bytes on the wire can become hundreds in memory.
#ifndef JOBGLOT_SUPPORT_FIELD_COUNT_H_
#define JOBGLOT_SUPPORT_FIELD_COUNT_H_

#include <cstdint>

#include "google/protobuf/descriptor.h"
#include "google/protobuf/io/zero_copy_stream.h"

namespace jobglot::support {

// Counts fields at every depth, and each entry of a list, but no single number.
bool HasMoreFields(google::protobuf::io::ZeroCopyInputStream& bytes,
                   const google::protobuf::Descriptor* type, int64_t most);

}  // namespace jobglot::support

#endif  // JOBGLOT_SUPPORT_FIELD_COUNT_H_
