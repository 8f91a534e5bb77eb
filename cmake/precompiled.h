// The costly headers that nearly every file includes; precompiled when JOBGLOT_QUICK is on.
#ifndef JOBGLOT_CMAKE_PRECOMPILED_H_
#define JOBGLOT_CMAKE_PRECOMPILED_H_

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "gmock/gmock.h"
#include "jobglot/v1/translation_service.pb.h"

#endif  // JOBGLOT_CMAKE_PRECOMPILED_H_
