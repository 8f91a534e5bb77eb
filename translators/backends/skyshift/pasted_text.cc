#include "translators/backends/skyshift/pasted_text.h"

#include <array>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "translators/backends/skyshift/schema.h"
#include "translators/core/command_line.h"
#include "translators/core/job_fields.h"
#include "translators/core/names.h"
#include "translators/kube/pod/syntax.h"

namespace jobglot::skyshift {
namespace {

using document::Node;

// The template has these itself, and of two entries with one key the later counts.
constexpr auto kOwnLabels =
    std::to_array<absl::string_view>({"cluster", "manager", "sky_job_id", "sky_namespace"});

// PyYAML makes a date of 2024-01-31.
bool IsDate(absl::string_view text) {
  return absl::c_equal(text, absl::string_view("0000-00-00"), [](char c, char form) {
    return form == '-' ? c == '-' : absl::ascii_isdigit(c);
  });
}

// Empty if the label reaches the pods as it is.
absl::string_view FaultOfLabel(const Node& label) {
  if (absl::c_linear_search(kOwnLabels, label.key())) {
    return "it would replace one of the labels by which SkyShift finds its pods";
  }
  if (!pod::IsQualifiedName(label.key()) || !pod::IsLabelValue(label.text())) {
    return "SkyShift gives it to its pods, and Kubernetes refuses such a label";
  }
  if (!StaysText(label.key()) || (!label.text().empty() && !StaysText(label.text()))) {
    return "SkyShift gives it to its pods without quotes, and Kubernetes refuses what is not text";
  }
  return "";
}

}  // namespace

bool StaysText(absl::string_view text) {
  Node plain = Node::Plain(text);
  RetypeAsPython(plain);
  return !text.empty() && plain.is_string() && !IsDate(text) &&
         !absl::StrContains("!\"#%&'*,>@[]`{|}", text.front()) && !absl::EndsWith(text, ":") &&
         absl::StripAsciiWhitespace(text) == text && !absl::StrContains(text, ": ") &&
         !absl::StrContains(text, " #") && !absl::StrContains(text, '\n');
}

std::string PlainLabel(absl::string_view name) {
  const std::string label = ToDnsLabel(name);
  return StaysText(label) ? label : absl::StrCat(label, "-", StableHash(name, 5));
}

void CheckUnquotedText(absl::string_view text, absl::string_view field, Report& report) {
  if (StaysText(text)) return;
  report.Add({Code::kBehaviorDiffers, v1::IMPACT_RESULT}, field,
             absl::StrCat("SkyShift puts ", Quoted(text),
                          " into a pod's YAML without quotes, where it means something else"),
             "choose a name that YAML reads as plain text");
}

bool SurvivesQuotes(absl::string_view text) {
  text = absl::StripTrailingAsciiWhitespace(text);
  return text.find_first_of("\"\\\n") == absl::string_view::npos && !absl::StrContains(text, "$$");
}

void CheckQuotedText(const v1::Job& job, absl::string_view text, absl::string_view field,
                     Report& report) {
  if (text.size() > kMaxArgumentBytes) {
    report.Add(Code::kLimitExceeded, field, "this is longer than the 128 KiB that Linux allows",
               "put the text in the image");
  }
  if (absl::StrContains(text, '\0')) {
    report.Add(Code::kInvalidValue, field,
               "the text holds a NUL character, which no program can be given",
               "remove it, or encode the value");
  }
  if (SurvivesQuotes(text) || IsReadFrom(job, kManager)) return;
  report.Add({Code::kBehaviorDiffers, v1::IMPACT_RESULT}, field,
             "this needs a double quote, a backslash, a line break or $$, which SkyShift does not "
             "pass on unchanged to a Kubernetes cluster",
             "put the text in a file in the image");
}

void CheckLabels(const v1::Job& job, Node& labels, Report& report) {
  const bool keep = IsReadFrom(job, kManager);
  std::erase_if(labels.children(), [&](const Node& label) {
    const absl::string_view fault = FaultOfLabel(label);
    if (fault.empty()) return false;
    const std::string owner = job.labels().contains(label.key()) ? "" : GroupField(0);
    report.Add(
        keep ? Finding(Code::kSuspiciousValue, v1::IMPACT_PREREQUISITE) : Code::kFieldDropped,
        JoinPath(JoinPath(owner, "labels"), label.key()),
        absl::StrCat(keep ? "with this label the job cannot run on Kubernetes: "
                          : "this label is left out: ",
                     fault),
        "give it a key of your own and a plain word as its value, such as v2");
    return !keep;
  });
}

}  // namespace jobglot::skyshift
