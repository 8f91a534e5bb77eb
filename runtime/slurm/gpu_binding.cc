#include "runtime/slurm/gpu_binding.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/base/text.h"
#include "runtime/slurm/options.h"

namespace jobglot::run::slurm {
namespace {

constexpr std::string_view kGpuBinding = "gres/gpu:";

// A mask of the `count` bits from `first` on.
uint64_t BitRun(int64_t first, int64_t count) {
  if (first >= 64) return 0;
  return (count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1) << first;
}

// A decimal number, or a hexadecimal one after "0x".
std::optional<uint64_t> ParseMask(std::string_view text) {
  if (!ConsumePrefix(text, "0x") && !ConsumePrefix(text, "0X")) return ParseNumber(text);
  uint64_t mask = 0;
  for (const char letter : text) {
    const size_t digit = std::string_view("0123456789abcdef").find(letter | 0x20);
    if (digit == std::string_view::npos) return std::nullopt;
    mask = mask << 4 | digit;
  }
  return mask;
}

// The entry at `position` of a list such as "0*2,0x3", which starts again at its end.
std::optional<uint64_t> ListEntry(std::string_view list, int64_t position) {
  for (int pass = 0; pass < 2 && !list.empty(); ++pass) {
    int64_t length = 0;
    for (std::string_view rest = list; !rest.empty();) {
      std::string_view repeats = ConsumeUntil(rest, ',');
      const std::optional<uint64_t> value = ParseMask(ConsumeUntil(repeats, '*'));
      const int64_t count = repeats.empty() ? 1 : ParseNumber(repeats).value_or(0);
      if (!value || count < 1 || count > INT32_MAX) return std::nullopt;
      length += count;
      if (pass == 1 && position < length) return value;
    }
    position %= length;
  }
  return std::nullopt;
}

}  // namespace

std::string TresBinding(const Options& options) {
  if (options.Has("gpu-bind") && options.source("gpu-bind") >= options.source("tres-bind")) {
    return Cat({kGpuBinding, options.Text("gpu-bind")});
  }
  if (options.Has("tres-bind")) return Cat({options.Text("tres-bind")});
  if (options.Number("gpus-per-task") > 0) {
    return Cat({kGpuBinding, "per_task:", options.Number("gpus-per-task")});
  }
  if (!options.Has("ntasks-per-gpu")) return {};
  return Cat({kGpuBinding, "single:", options.Number("ntasks-per-gpu")});
}

std::optional<uint64_t> BoundGpus(std::string_view binding, int64_t local_id, int gpus) {
  const uint64_t all = BitRun(0, gpus);
  std::string_view value;
  do {
    if (binding.empty()) return all;
    value = ConsumeUntil(binding, '+');
  } while (!ConsumePrefix(value, kGpuBinding));
  if (ConsumePrefix(value, "verbose")) ConsumePrefix(value, ",");
  const std::string_view kind = ConsumeUntil(value, ':');
  // Nothing is known here of which GPU is closest to which core.
  if (kind.empty() || kind == "none" || kind == "closest") return all;
  const int64_t count = ParseNumber(value).value_or(0);
  const bool counted = count > 0 && count <= INT32_MAX;
  std::optional<uint64_t> mask;
  if (kind == "per_task" && counted) {
    mask = BitRun(local_id * count, count);
  } else if (kind == "single" && counted) {
    mask = BitRun(local_id / count < gpus || gpus == 0 ? local_id / count : local_id % gpus, 1);
  } else if (kind == "map_gpu" || kind == "map") {
    mask = ListEntry(value, local_id);
    if (mask) mask = BitRun(std::min<uint64_t>(*mask, 64), 1);
  } else if (kind == "mask_gpu" || kind == "mask") {
    mask = ListEntry(value, local_id);
  }
  // Slurm gives the first GPU to a task that would get none.
  if (mask) mask = (*mask & all) != 0 ? *mask & all : all & 1;
  return mask;
}

}  // namespace jobglot::run::slurm
