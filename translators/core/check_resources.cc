#include "translators/core/check_resources.h"

#include <array>
#include <limits>
#include <optional>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "translators/core/quantity.h"

namespace jobglot {
namespace {

using v1::ResourceLimits;
using v1::Resources;

enum class Measure : uint8_t { kCpu, kGpus, kMemory, kDisk };

template <typename Message>
struct AmountField {
  absl::string_view name;
  Measure measure;
  const std::string& (Message::*get)() const;
  std::string* (Message::*edit)();
};

constexpr auto kRequestFields = std::to_array<AmountField<Resources>>({
    {"cpu", Measure::kCpu, &Resources::cpu, &Resources::mutable_cpu},
    {"cpu_per_task", Measure::kCpu, &Resources::cpu_per_task, &Resources::mutable_cpu_per_task},
    {"cpu_per_gpu", Measure::kCpu, &Resources::cpu_per_gpu, &Resources::mutable_cpu_per_gpu},
    {"gpus", Measure::kGpus, &Resources::gpus, &Resources::mutable_gpus},
    {"gpus_per_task", Measure::kGpus, &Resources::gpus_per_task, &Resources::mutable_gpus_per_task},
    {"gpus_per_group", Measure::kGpus, &Resources::gpus_per_group,
     &Resources::mutable_gpus_per_group},
    {"memory", Measure::kMemory, &Resources::memory, &Resources::mutable_memory},
    {"memory_per_cpu", Measure::kMemory, &Resources::memory_per_cpu,
     &Resources::mutable_memory_per_cpu},
    {"memory_per_gpu", Measure::kMemory, &Resources::memory_per_gpu,
     &Resources::mutable_memory_per_gpu},
    {"disk", Measure::kDisk, &Resources::disk, &Resources::mutable_disk},
});

constexpr auto kLimitFields = std::to_array<AmountField<ResourceLimits>>({
    {"cpu", Measure::kCpu, &ResourceLimits::cpu, &ResourceLimits::mutable_cpu},
    {"memory", Measure::kMemory, &ResourceLimits::memory, &ResourceLimits::mutable_memory},
    {"disk", Measure::kDisk, &ResourceLimits::disk, &ResourceLimits::mutable_disk},
});

void CheckCount(std::string& text, FieldName field, Report& report) {
  const absl::StatusOr<Quantity> count = ParseMillis(text);
  if (!count.ok()) {
    report.Add(Code::kInvalidValue, field(), std::string(count.status().message()),
               "write a number such as 2 or 0.5, or thousandths such as 500m");
  } else if (count->rounded) {
    const std::string rounded = FormatMillis(count->value);
    report.Add(Code::kValueRounded, field(),
               absl::StrCat(Quoted(text), " is rounded up to ", rounded));
    text = rounded;
  }
}

// Checks the amounts of `resources` or `limits`, which `part` names.
template <typename Message, size_t kSize>
void CheckAmounts(Message& message, const std::array<AmountField<Message>, kSize>& fields,
                  ContainerId id, absl::string_view part, Report& report) {
  const AmountField<Message>* previous = nullptr;
  for (const AmountField<Message>& each : fields) {
    if ((message.*each.get)().empty()) continue;
    const auto field = [&] { return id.Field(JoinPath(part, each.name)); };
    const bool counted = each.measure == Measure::kCpu || each.measure == Measure::kGpus;
    (counted ? CheckCount : CheckBytes)(*(message.*each.edit)(), field, report);
    if (previous != nullptr && previous->measure == each.measure) {
      report.Add(Code::kConflict, field(),
                 absl::StrCat(previous->name, " and ", each.name, " state the same amount"),
                 "keep one of them");
    }
    previous = &each;
  }
  for (const auto* entry : SortedEntries(message.other())) {
    if (const absl::StatusOr<Quantity> amount = ParseUnits(entry->second); !amount.ok()) {
      report.Add(Code::kInvalidValue, id.Field(absl::StrCat(part, ".other.", entry->first)),
                 std::string(amount.status().message()), "write an amount such as 2 or 512Mi");
    }
  }
}

void CheckWithinLimit(std::optional<int64_t> request, const std::string& limit_text,
                      absl::StatusOr<Quantity> (*parse)(absl::string_view), FieldName field,
                      Report& report) {
  if (!request || limit_text.empty() || *request <= parse(limit_text)->value) return;
  report.Add(Code::kConflict, field(),
             absl::StrCat("the limit ", Quoted(limit_text), " is below what is requested"),
             "raise the limit or lower the request");
}

// For a container whose amounts all parse.
void CheckTotals(const v1::Container& container, ContainerId id, const Shape& shape,
                 Report& report) {
  const Resources& resources = container.resources();
  const ResourceLimits& limits = container.limits();
  const Amounts amounts = AmountsOf(container, shape);
  CheckWithinLimit(
      amounts.millicores, limits.cpu(), ParseMillis, [&] { return id.Field("limits.cpu"); },
      report);
  CheckWithinLimit(
      amounts.memory_bytes, limits.memory(), ParseUnits, [&] { return id.Field("limits.memory"); },
      report);
  CheckWithinLimit(
      amounts.disk_bytes, limits.disk(), ParseUnits, [&] { return id.Field("limits.disk"); },
      report);
  if (resources.memory_is_limit() && amounts.memory_cap_bytes > amounts.memory_bytes) {
    report.Add(Code::kConflict, id.Field("limits.memory"),
               "memory_is_limit is set, but the limit is another amount", "remove one of them");
  }
  if (resources.whole_node_memory() &&
      !(resources.memory().empty() && resources.memory_per_cpu().empty() &&
        resources.memory_per_gpu().empty())) {
    report.Add(Code::kConflict, id.Field("resources.whole_node_memory"),
               "memory is stated both as an amount and as the whole node", "keep one of them");
  }
  for (const auto total : {amounts.millicores, amounts.memory_bytes, amounts.milligpus}) {
    if (total == std::numeric_limits<int64_t>::max()) {
      report.Add(Code::kInvalidValue, id.Field("resources"),
                 "the amounts multiply to more than any machine has", "check their units");
      return;
    }
  }
}

// Kubernetes shows an amount that is not whole in thousandths: 1.2Gi as 1288490188800m. So the unit
// is only a mistake where next to nothing results.
bool IsMistakenThousandths(absl::string_view text, int64_t bytes) {
  return text.back() == 'm' && bytes > 0 && bytes < 4 * kMebibyte;
}

void ReportThousandths(absl::string_view text, int64_t bytes, const std::string& field,
                       Report& report) {
  const bool is_bytes = bytes < kMebibyte / 100;
  const std::string amount =
      is_bytes ? absl::StrCat(bytes, bytes == 1 ? " byte" : " bytes")
               : absl::StrFormat("%.2fMi", static_cast<double>(bytes) / kMebibyte);
  // A number of some millions cannot have been meant as mebibytes, but may have been as bytes.
  const absl::string_view number = text.substr(0, text.size() - 1);
  const std::string meant =
      is_bytes ? absl::StrCat(Quoted(absl::StrCat(number, "Mi")), " or ",
                              Quoted(absl::StrCat(number, "M")))
               : Quoted(FormatBytes(DivideUp(ParseMillis(text)->value, kMebibyte) * kMebibyte));
  report.Add(Code::kSuspiciousValue, field,
             absl::StrCat(Quoted(text), " counts thousandths of a byte, so it is ", amount,
                          ", too little for any container"),
             absl::StrCat("did you mean ", meant, "?"));
}

}  // namespace

bool HoldsAmounts(const google::protobuf::FieldDescriptor& field) {
  const std::string& part = field.containing_type()->name();
  if (part != "Resources" && part != "ResourceLimits") return field.name() == "size_limit";
  return field.name() == "other" || absl::c_any_of(kRequestFields, [&](const auto& each) {
           return each.name == field.name();
         });
}

void CheckBytes(std::string& text, absl::FunctionRef<std::string()> field, Report& report) {
  const absl::StatusOr<Quantity> bytes = ParseUnits(text);
  if (!bytes.ok()) {
    report.Add(Code::kInvalidValue, field(), std::string(bytes.status().message()),
               "write an amount such as 512Mi or 16Gi (powers of 1024), or 500M or 2G (of 1000)");
    return;
  }
  if (IsMistakenThousandths(text, bytes->value)) {
    ReportThousandths(text, bytes->value, field(), report);
  } else if (bytes->rounded) {
    report.Add(Code::kValueRounded, field(),
               absl::StrCat(Quoted(text), " is rounded up to ", bytes->value, " whole bytes"));
  } else {
    if (absl::ascii_isdigit(text.back()) && bytes->value > 0 && bytes->value < kMebibyte / 8) {
      report.Add(Code::kSuspiciousValue, field(),
                 absl::StrCat(Quoted(text), " has no unit, so it counts bytes"),
                 "add a unit such as Mi or Gi");
    }
    return;
  }
  text = absl::StrCat(bytes->value);
}

void CheckResources(v1::Container& container, ContainerId id, const Shape& shape, Report& report) {
  const int errors_before = report.error_count();
  if (container.has_resources()) {
    CheckAmounts(*container.mutable_resources(), kRequestFields, id, "resources", report);
  }
  if (container.has_limits()) {
    CheckAmounts(*container.mutable_limits(), kLimitFields, id, "limits", report);
  }
  if (report.error_count() == errors_before) CheckTotals(container, id, shape, report);
}

}  // namespace jobglot
