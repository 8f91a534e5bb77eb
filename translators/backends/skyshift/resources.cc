#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "translators/backends/skyshift/schema.h"
#include "translators/backends/skyshift/spec_parts.h"
#include "translators/core/job_fields.h"
#include "translators/core/names.h"
#include "translators/core/quantity.h"
#include "translators/core/shape.h"

namespace jobglot::skyshift {
namespace {

using document::Cursor;
using document::Node;

constexpr std::array<absl::string_view, 4> kPlainResources = {"cpus", "gpus", "memory", "disk"};

constexpr absl::string_view kModelAsWritten = "skyshift:model-as-written";

// SkyShift takes any other key for an accelerator. Those that it knows all hold a digit.
bool IsModel(absl::string_view name) {
  return name.find_first_of("0123456789") != absl::string_view::npos;
}

// "A100" is "a100" in a Job. A name of several words, such as "GTX 1080 Ti", stays as it is.
std::string RespellModel(const std::string& name, bool for_skyshift) {
  if (absl::StrContains(name, ' ')) return name;
  return for_skyshift ? absl::AsciiStrToUpper(name) : absl::AsciiStrToLower(name);
}

// SkyShift leaves zeros out.
std::string TakeMillis(const Cursor& amount, absl::string_view field) {
  if (!amount) return "";
  amount.Take(field);
  // The margin keeps 1.1, which no double holds exactly, from becoming 1101m.
  constexpr double kMargin = 1e-6;
  const double value = amount.node().as_double();
  if (value == 0) return "";
  return FormatMillis(std::max<int64_t>(1, std::llround(std::ceil(value * kMilli - kMargin))));
}

std::string TakeBytes(const Cursor& size, absl::string_view field) {
  constexpr int64_t kSuspiciouslySmall = 32 * kMebibyte;
  if (!size) return "";
  size.Take(field);
  const int64_t bytes = BytesOf(size.node());
  if (bytes > 0 && bytes < kSuspiciouslySmall && size.node().is_number()) {
    size.Add(Code::kSuspiciousValue,
             absl::StrCat("a bare number is in MiB, so this is ", size.node().text(), " MiB"),
             absl::StrCat("write ", size.node().text(), "GB or ", size.node().text(), "MB"));
  }
  return bytes == 0 ? "" : FormatBytes(bytes);
}

void ReadAccelerator(const Cursor& entry, bool has_plain_gpus, v1::Container& container) {
  v1::Resources& resources = *container.mutable_resources();
  const std::string& name = entry.node().key();
  if (entry.node().as_double() == 0) return entry.Take();
  if (has_plain_gpus) {
    entry.Add(Code::kConflict,
              absl::StrCat("SkyShift takes ", Quoted(name),
                           " for an accelerator, and refuses one together with gpus"),
              IsModel(name) ? "remove gpus" : SuggestName(name, kPlainResources));
  } else if (!IsModel(name)) {
    entry.Add(Code::kSuspiciousValue,
              absl::StrCat("SkyShift takes ", Quoted(name), " for an unknown kind of accelerator"),
              SuggestName(name, kPlainResources));
  } else if (resources.gpu_models().empty()) {
    const bool usual = RespellModel(name, /*for_skyshift=*/true) == name;
    resources.add_gpu_models(usual ? RespellModel(name, /*for_skyshift=*/false) : name);
    if (!usual) container.add_spellings(std::string(kModelAsWritten));
    entry.Take("resources.gpu_models");
    resources.set_gpus(TakeMillis(entry, "resources.gpus"));
  }
}

// Always with its unit: "2" and 2 differ by a factor of 1024.
Node SizeNode(int64_t bytes, const std::string& field, Report& report) {
  constexpr int64_t kPerGibibyte = 1024;
  const int64_t mebibytes = DivideUp(bytes, kMebibyte);
  if (bytes % kMebibyte != 0) {
    report.Add(Code::kValueRounded, field, absl::StrCat("this becomes ", mebibytes, " MiB"));
  }
  return Node::String(mebibytes % kPerGibibyte == 0 ? absl::StrCat(mebibytes / kPerGibibyte, "Gi")
                                                    : absl::StrCat(mebibytes, "Mi"));
}

void WriteGpus(const v1::Container& container, int64_t milligpus, Node& out, Report& report) {
  const v1::Resources& stated = container.resources();
  const std::string field = ContainerId().Field("resources.gpu_models");
  std::string key = "gpus";
  if (!stated.gpu_models().empty()) {
    const std::string& model = stated.gpu_models(0);
    if (milligpus == 0 || !IsModel(model)) {
      report.Add(Code::kFieldDropped, field, "SkyShift takes a model only as a name with a count",
                 "name a model such as a100, and set gpus");
    } else {
      key = HasSpelling(container, kModelAsWritten) ? model
                                                    : RespellModel(model, /*for_skyshift=*/true);
    }
    if (key != "gpus" && stated.gpu_models_size() > 1) {
      report.Add(
          Code::kBehaviorDiffers, field,
          absl::StrCat("SkyShift has no choice of models, so only ", Quoted(key), " will do"),
          "put the best model first, or name none");
    }
  }
  if (milligpus > 0) out.Add(key, Node::Millis(milligpus));
}

// SkyShift has one amount for both the request and the limit.
void ReportLimits(const v1::Container& container, const Amounts& amounts, Report& report) {
  const v1::ResourceLimits& limits = container.limits();
  const auto note = [&](absl::string_view name, const std::string& limit, bool same) {
    if (limit.empty()) return;
    report.Add(same ? Code::kConverted : Code::kBehaviorDiffers,
               ContainerId().Field(JoinPath("limits", name)),
               "SkyShift has one amount for what is reserved and for the limit",
               same ? "" : "make the two equal");
  };
  const auto is = [](const absl::StatusOr<Quantity>& limit, std::optional<int64_t> reserved) {
    return limit.ok() && limit->value == reserved;
  };
  note("cpu", limits.cpu(), is(ParseMillis(limits.cpu()), amounts.millicores));
  note("disk", limits.disk(), is(ParseUnits(limits.disk()), amounts.disk_bytes));
  note("memory", limits.memory(), true);
  const v1::Resources& stated = container.resources();
  if (amounts.memory_bytes != amounts.memory_cap_bytes) {
    report.Add(Code::kConverted, ContainerId().Field("resources.memory"),
               "all of the memory limit is reserved");
  } else if (!stated.memory().empty() && !stated.memory_is_limit() && limits.memory().empty()) {
    report.Add(Code::kConverted, ContainerId().Field("resources.memory"),
               "on SkyShift, the memory that is reserved is also the limit");
  }
}

}  // namespace

void ReadResources(const Cursor& spec, v1::Container& container) {
  const Cursor source = spec.Map("resources");
  if (!source) return;
  v1::Resources& resources = *container.mutable_resources();
  resources.set_cpu(TakeMillis(source.At("cpus"), "resources.cpu"));
  resources.set_gpus(TakeMillis(source.At("gpus"), "resources.gpus"));
  resources.set_memory(TakeBytes(source.At("memory"), "resources.memory"));
  resources.set_memory_is_limit(!resources.memory().empty());
  resources.set_disk(TakeBytes(source.At("disk"), "resources.disk"));
  const bool has_plain_gpus = !resources.gpus().empty();
  for (const Cursor& entry : source.Children()) {
    if (!entry.node().taken()) ReadAccelerator(entry, has_plain_gpus, container);
  }
  if (source.node().empty()) source.Take();
  if (resources.ByteSizeLong() == 0) container.clear_resources();
}

Node WriteResources(const v1::TaskGroup& group, Report& report) {
  const v1::Container& container = group.containers(0);
  const Shape shape = ShapeOf(group);
  const Amounts amounts = AmountsOf(container, shape);
  ReportLimits(container, amounts, report);
  Node out = Node::Map();
  const bool has_tasks = group.has_tasks() || group.has_tasks_per_replica();
  const int64_t millicores =
      amounts.millicores.value_or(has_tasks ? shape.tasks_per_replica * kMilli : 0);
  if (millicores > 0) out.Add("cpus", Node::Millis(millicores));
  if (const int64_t bytes = amounts.memory_cap_bytes.value_or(0); bytes > 0) {
    out.Add("memory", SizeNode(bytes, ContainerId().Field("resources.memory"), report));
  }
  if (const int64_t bytes = amounts.disk_bytes.value_or(0); bytes > 0) {
    out.Add("disk", SizeNode(bytes, ContainerId().Field("resources.disk"), report));
  }
  WriteGpus(container, amounts.milligpus.value_or(0), out, report);
  const int64_t bytes = std::max(amounts.memory_cap_bytes, amounts.disk_bytes).value_or(0);
  const int64_t millis = std::max(millicores, amounts.milligpus.value_or(0));
  if (std::max(DivideUp(bytes, kMebibyte), DivideUp(millis, kMilli)) > kLargestNumber) {
    report.Add(Code::kInvalidValue, ContainerId().Field("resources"),
               "an amount is more than any machine has", "check its unit");
  }
  return out;
}

}  // namespace jobglot::skyshift
